import type { AnyStateMachine, ContextFrom, EventFromLogic, InputFrom } from 'xstate';
import type { Algorithm, Definition } from '../algorithm/algorithm.js';
import type { MonitorStates } from '../algorithm/property.js';
import { statesIn } from '../algorithm/statechart.js';
import type { Message } from '../contract.js';
import { QuorateError, suggest } from '../errors.js';
import { standalone } from '../families/standalone.js';
import { isBuiltIn, isMachine, fromPromise } from '../xstate/index.js';

type Borrowed =
  'name' | 'description' | 'outcomes' | 'properties' | 'monitors' | 'bounds' | 'shown' | 'display';

export interface MachineOptions<
  Machine extends AnyStateMachine,
  Monitors = MonitorStates,
> extends Partial<Pick<Definition<ContextFrom<Machine>, Monitors>, Borrowed>> {
  /** What may come from outside, in any number and order. By default, each type that the chart handles. */
  events?: readonly EventFromLogic<Machine>[];
  /** What the application sends straight to a child, by the child's name in `setup`. */
  childEvents?: Readonly<Record<string, readonly Message[]>>;
  /** The machine's input. */
  input?: InputFrom<Machine>;
}

// prettier-ignore
const OPTIONS: Record<keyof MachineOptions<AnyStateMachine>, 0> = {
  events: 0, childEvents: 0, input: 0, outcomes: 0, properties: 0, monitors: 0, bounds: 0, shown: 0, display: 0,
  name: 0, description: 0,
};

const EVENTS_IN_A_RUN = 20;

export { isMachine };

/** An application often provides its actors later. Here only their outcomes matter. */
function withEveryActor(machine: AnyStateMachine): AnyStateMachine {
  const missing = statesIn(machine.root)
    .flatMap((state) => state.invoke.map(({ src }) => String(src)))
    .filter((name) => !isBuiltIn(name) && !machine.implementations.actors[name]);
  if (missing.length === 0) return machine;
  const absent = (name: string): unknown =>
    fromPromise(() => Promise.reject(new Error(`The actor "${name}" is not provided.`)));
  return machine.provide({
    actors: Object.fromEntries(missing.map((name) => [name, absent(name)])) as never,
  });
}

/**
 * Makes an algorithm of one process from an ordinary XState machine, for `check`, `simulate` and
 * the commands. Every option may be left out.
 *
 * @example
 * fromMachine(search, {
 *   events: [{ type: 'TYPE', text: 'a' }],
 *   outcomes: { fetchHits: { done: (input) => [[input.text]], error: ['offline'] } },
 * });
 */
export function fromMachine<Machine extends AnyStateMachine, Monitors = MonitorStates>(
  machine: Machine,
  options: MachineOptions<NoInfer<Machine>, Monitors> = {},
): Algorithm<Machine> {
  if (!isMachine(machine)) throw new QuorateError('fromMachine takes an XState 5 machine.');
  const odd = Object.keys(options).find((key) => !Object.hasOwn(OPTIONS, key));
  if (odd)
    throw new QuorateError(
      `fromMachine has no option "${odd}". ${suggest(odd, Object.keys(OPTIONS))}`,
    );
  const { events, childEvents, input, name = machine.config.id ?? 'machine', ...rest } = options;
  const algorithm = {
    name,
    family: standalone,
    defaults: { nodes: 1, requests: EVENTS_IN_A_RUN },
    machine: withEveryActor(machine),
    standalone: { events: events as readonly Message[] | undefined, childEvents, input },
    ...rest,
  };
  return algorithm as unknown as Algorithm<Machine>;
}
