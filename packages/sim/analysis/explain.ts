import type { AnyStateMachine, AnyStateNode, StateValue } from 'xstate';
import {
  conditionOf,
  displayOf,
  processNamer,
  sentenceCase,
  stateName,
  statesIn,
  type Id,
  type ProcessView,
  type Setup,
  type Violation,
  type World,
} from '../../core/index.js';
import { matchesState, pathToStateValue } from '../../core/xstate/index.js';
import type { Claim } from '../../semantics/index.js';

const NAMED_MAX = 16;
const MONITOR_LENGTH_MAX = 200;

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
  const nameOf = processNamer(setup.scenario);
  if (property.rising) {
    const { highest, fall } = claim.riseIn(world);
    return sentenceCase(
      `${nameOf(fall!.node)} shows ${fall!.value}, although ${highest} was shown before.`,
    );
  }
  const condition = conditionOf(property);
  const read = new Set<string>();
  if (typeof condition === 'function' && condition(notingMonitors(world, read)) === undefined) {
    return 'The property gave undefined, which counts as false. Is a "return" missing?';
  }
  const counted = typeof condition === 'object' && world.processes.filter((p) => condition.of(p));
  const tooMany = counted && counted.length > (condition.atMost ?? Infinity);
  const culprits = tooMany ? counted : world.processes;
  const sentences = culprits.slice(0, NAMED_MAX).map((process) => {
    if (setup.algorithm.standalone) return describeMachine(process);
    const state = `${process.crashed ? 'crashed in' : 'is'} ${stateName(process.state)}`;
    const text = property.eventually ? waitOf(setup, process, world, tooMany, nameOf) : undefined;
    return sentenceCase(`${nameOf(process.id)} ${text ?? state}.`);
  });
  if (culprits.length > NAMED_MAX) sentences.push(`And ${culprits.length - NAMED_MAX} more.`);
  const memories = [...read].map((name) => [
    name,
    JSON.stringify(world.monitors[name]) ?? 'nothing',
  ]);
  const short = memories.filter(([, text]) => text.length <= MONITOR_LENGTH_MAX);
  sentences.unshift(...short.map(([name, text]) => `The monitor "${name}" holds ${text}.`));
  return sentences.join(' ') || 'Every process has crashed.';
}

function describeMachine({ state, context }: ProcessView): string {
  const text = JSON.stringify(context);
  const shown =
    text !== '{}' && text.length <= MONITOR_LENGTH_MAX ? `, with the context ${text}` : '';
  return `The machine is in "${stateName(state)}"${shown}.`;
}

/** The same world, but the name of each monitor that is read from it is added to `read`. */
function notingMonitors(world: World, read: Set<string>): World {
  const monitors = new Proxy(world.monitors, {
    get: (states, name: string) => (read.add(name), states[name]),
  });
  return { members: world.members, processes: world.processes, messages: world.messages, monitors };
}

/** What follows the name of a process that waits, in the best words that the algorithm has. */
function waitOf(
  setup: Setup,
  process: ProcessView,
  world: World,
  blocked: boolean,
  nameOf: (id: Id) => string,
): string | undefined {
  const { algorithm } = setup;
  const isLive = (id: Id): boolean =>
    world.processes.some((other) => other.id === id && !other.crashed);
  const noteCrash = (id: Id): string => (isLive(id) ? '' : ' (crashed)');
  const machine = setup.machineOf(setup.indexOf.get(process.id)!);
  const states = activeStates(machine, process.state);
  const { grant, request } = setup.family;
  if (
    grant &&
    process.tags.has(grant.waiting) &&
    !states.some(({ tags }) => tags.includes(grant.waiting))
  ) {
    return `ignored ${String(request)}, and is ${stateName(process.state)}`;
  }
  const waits = displayOf(algorithm).waits?.(process, world) ?? [];
  if (waits.length > 0) {
    return `waits for ${waits.map(({ on, text }) => text + noteCrash(on)).join(', and for ')}`;
  }
  const state = `is ${stateName(process.state)} and waits for`;
  const wait = algorithm.waitsFor?.(process);
  if (wait?.from.length) {
    return `${state} ${wait.message} from ${wait.from.map((id) => nameOf(id) + noteCrash(id)).join(', ')}`;
  }
  const types = blocked ? awaitedMessages(states) : [];
  return types.length > 0 ? `${state} ${types.join(' or ')}` : undefined;
}

/** Of a chart that is split by section, the value has only some of the regions. */
const activeStates = ({ root }: AnyStateMachine, value: StateValue): AnyStateNode[] =>
  statesIn(root).filter(
    (state) => state.parent && matchesState(pathToStateValue(state.path), value),
  );

/**
 * The messages that a state waits for, as far as its chart tells. They either lead out of the state,
 * or are collected there, as votes are. One that every state handles is served, and not awaited.
 */
function awaitedMessages(states: readonly AnyStateNode[]): string[] {
  const isEverywhere = ({ parent }: AnyStateNode, type: string): boolean =>
    parent!.type === 'parallel' ||
    Object.values(parent!.states).every(({ transitions }) => transitions.has(type));
  const types = states.flatMap((state) =>
    [...state.transitions]
      .filter(([type]) => /^\p{Lu}/u.test(type))
      .filter(
        ([type, list]) =>
          list.some(({ target }) => target) || (state.always?.length && !isEverywhere(state, type)),
      )
      .map(([type]) => type),
  );
  return [...new Set(types)];
}
