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
import type { Breach } from '../engine/judge.js';

const NAMED_MAX = 16;

/** Puts a breach into words: who is inside together, or who waits for what. */
export function explain(setup: Setup, breach: Breach, world: World): Violation {
  const { property, section } = breach;
  const name = setup.sections[section];
  const place = name === undefined ? '' : `In section ${name}: `;
  return {
    kind: property.eventually ? 'liveness' : 'safety',
    property: property.name,
    explanation: place + (property.explain?.(world) ?? describe(setup, breach, world)),
  };
}

function describe(setup: Setup, { property, descent }: Breach, world: World): string {
  if (descent) {
    const name = processName(setup.members[descent.node]);
    return `${name} shows ${descent.to}, although ${descent.from} was shown before.`;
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

function waitOf(
  { algorithm }: Setup,
  process: ProcessView,
  world: World,
  blocked: boolean,
): string {
  const wait = algorithm.waitsFor?.(process);
  if (wait?.from.length) {
    const describeSender = (id: Id): string =>
      processName(id) + (world.processes.some((live) => live.id === id) ? '' : ' (crashed)');
    return ` and waits for ${wait.message} from ${wait.from.map(describeSender).join(', ')}`;
  }
  if (!blocked) return '';
  // Without the algorithm's help, the chart still tells which messages lead out of the state.
  const snapshot = algorithm.machine.resolveState({ value: process.state, context: {} });
  const types = statesIn(algorithm.machine.root)
    .filter((state) => state.parent && snapshot.matches(state.path.join('.')))
    .flatMap((state) => [...state.transitions])
    .filter(([type, list]) => /^\p{Lu}/u.test(type) && list.some(({ target }) => target))
    .map(([type]) => type);
  return types.length > 0 ? ` and waits for ${[...new Set(types)].join(' or ')}` : '';
}
