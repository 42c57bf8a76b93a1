import {
  conditionOf,
  processName,
  stateName,
  statesIn,
  type Id,
  type ProcessView,
  type Setup,
  type Violation,
  type World,
} from '../../core/index.js';
import type { Claim } from '../../semantics/index.js';

const NAMED_MAX = 16;

/** Puts a false property into words: who is inside together, or who waits for what. */
export function explain(setup: Setup, claim: Claim, world: World): Violation {
  const { property, section } = claim;
  const name = setup.sections[section];
  const place = name === undefined ? '' : `In section ${name}: `;
  return {
    kind: property.eventually ? 'liveness' : 'safety',
    property: property.name,
    explanation: place + (property.explain?.(world) ?? describe(setup, claim, world)),
  };
}

function describe(setup: Setup, claim: Claim, world: World): string {
  const { property } = claim;
  if (property.rising) {
    const { highest, fall } = claim.riseIn(world);
    return `${processName(fall!.node)} shows ${fall!.value}, although ${highest} was shown before.`;
  }
  const condition = conditionOf(property);
  if (typeof condition === 'function' && condition(world) === undefined) {
    return 'The property gave undefined, which counts as false. Is a "return" missing?';
  }
  const counted = typeof condition === 'object' && world.processes.filter((p) => condition.of(p));
  const tooMany = counted && counted.length > (condition.atMost ?? Infinity);
  const culprits = tooMany ? counted : world.processes;
  const sentences = culprits.slice(0, NAMED_MAX).map((process) => {
    const wait = property.eventually ? waitOf(setup, process, world, tooMany) : '';
    return `${processName(process.id)} is ${stateName(process.state)}${wait}.`;
  });
  if (culprits.length > NAMED_MAX) sentences.push(`And ${culprits.length - NAMED_MAX} more.`);
  return sentences.join(' ') || 'Every process has crashed.';
}

function waitOf(setup: Setup, process: ProcessView, world: World, blocked: boolean): string {
  const wait = setup.algorithm.waitsFor?.(process);
  if (wait?.from.length) {
    const describeSender = (id: Id): string =>
      processName(id) + (world.processes.some((live) => live.id === id) ? '' : ' (crashed)');
    return ` and waits for ${wait.message} from ${wait.from.map(describeSender).join(', ')}`;
  }
  if (!blocked) return '';
  // Without the algorithm's help, the chart still tells which messages lead out of the state.
  const machine = setup.machineOf(setup.indexOf.get(process.id)!);
  const snapshot = machine.resolveState({ value: process.state, context: {} });
  const types = statesIn(machine.root)
    .filter((state) => state.parent && snapshot.matches(state.path.join('.')))
    .flatMap((state) => [...state.transitions])
    .filter(([type, list]) => /^\p{Lu}/u.test(type) && list.some(({ target }) => target))
    .map(([type]) => type);
  return types.length > 0 ? ` and waits for ${[...new Set(types)].join(' or ')}` : '';
}
