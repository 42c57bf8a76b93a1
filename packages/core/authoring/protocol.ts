import { toXStateAction, type ActionArgs } from './action.js';
import type {
  Chart,
  ChartRoot,
  ContextOf,
  EventOf,
  InputOf,
  RuleNames,
  ProcessMachine,
  ProtocolTypes,
  State,
} from './chart.js';
import { checkInput } from './input.js';
import type { CheckedAs, CheckedState, IdTargets } from './targets.js';
import { QuorateError } from '../errors.js';
import { createMachine } from '../xstate/index.js';

/** What a guard or a delay is given. */
export interface GuardArgs<S extends ProtocolTypes, Event = unknown> {
  context: ContextOf<S>;
  event: Event;
}

interface Rules<S extends ProtocolTypes, Event, Guard extends string, Action extends string> {
  guards?: Record<Guard, (args: GuardArgs<S, Event>) => boolean>;
  actions?: Record<Action, (args: ActionArgs<S, Event>) => void>;
}

type With<N extends RuleNames, Guards, Actions, Delay extends string = never> = {
  guards: N['guards'] & Guards;
  actions: N['actions'] & Actions;
  delays: N['delays'] | Delay;
};

type CheckedChart<S extends ProtocolTypes, N extends RuleNames, Written> = ChartRoot<S> &
  CheckedAs<Written, CheckedState<S, N, Written, never, IdTargets<Written>>>;

type Implementations = Record<'guards' | 'actions' | 'delays', Record<string, unknown>>;

/** A protocol's named rules. Each method returns a new one, so variants can share a base. */
export interface Protocol<S extends ProtocolTypes, N extends RuleNames> {
  /** Names guards, actions and delays that do not read the event. */
  define<Guard extends string = never, Action extends string = never, Delay extends string = never>(
    rules: Rules<S, unknown, Guard, Action> & {
      delays?: Record<Delay, (args: GuardArgs<S>) => number>;
    },
  ): Protocol<S, With<N, Record<Guard, string>, Record<Action, string>, Delay>>;

  /** Names guards and actions that read these events. The chart can use them for no other. */
  upon<
    Type extends EventOf<S>['type'],
    Guard extends string = never,
    Action extends string = never,
  >(
    types: Type | readonly Type[],
    rules: Rules<S, Extract<EventOf<S>, { type: Type }>, Guard, Action>,
  ): Protocol<S, With<N, Record<Guard, Type>, Record<Action, Type>>>;

  /** Adds the rules of another protocol. Its messages and context must be part of this one's. */
  include<Part extends ProtocolTypes, M extends RuleNames>(
    part: Protocol<Part, M> &
      ([S['context'], Part['messages']] extends [Part['context'], S['messages']]
        ? unknown
        : 'the included protocol has a context key or a message that this one lacks'),
  ): Protocol<S, With<N, M['guards'], M['actions'], M['delays']>>;

  /** Types a state or a region that several charts share. */
  state<const Written>(
    state: CheckedAs<Written, CheckedState<S, N, Written, string, `#${string}`>>,
  ): NoInfer<unknown extends Written ? State<S, N> : Written>;

  /** Types a whole chart, so that variants can `amend` it. */
  chart<const Written>(chart: CheckedChart<S, N, Written>): Chart<S, N>;

  /** Builds the XState machine. `id` and `members` are added to its context. */
  createMachine<const Written>(chart: CheckedChart<S, N, Written>): ProcessMachine<S>;

  readonly implementations: Implementations;
}

function build<S extends ProtocolTypes, N extends RuleNames>(
  implementations: Implementations,
): Protocol<S, N> {
  const extend = <M extends RuleNames>(more: Partial<Implementations>): Protocol<S, M> =>
    build({
      guards: { ...implementations.guards, ...more.guards },
      actions: { ...implementations.actions, ...more.actions },
      delays: { ...implementations.delays, ...more.delays },
    });
  const add = <M extends RuleNames>(rules: Partial<Implementations>): Protocol<S, M> => {
    const actions = Object.entries(rules.actions ?? {}).map(([name, action]) => [
      name,
      toXStateAction(action as (args: ActionArgs<ProtocolTypes>) => void),
    ]);
    return extend({ ...rules, actions: Object.fromEntries(actions) });
  };
  return {
    implementations,
    define: add,
    upon: (_types, rules) => add(rules),
    include: (part) => extend(part.implementations),
    state: (state) => state as never,
    chart: (chart) => chart as Chart<S, N>,
    createMachine(chart) {
      if (typeof chart.context !== 'function') {
        throw new QuorateError('"context" is a function: context: ({ id, members }) => ({ … })');
      }
      const context = ({ input }: { input?: InputOf<S> }): object => {
        // XState's pure `transition` builds a throwaway actor, which has no input.
        if (!input) return {};
        checkInput(input);
        return { id: input.id, members: input.members, ...chart.context(input) };
      };
      // `Chart` is stricter than XState's own config type, but the compiler cannot relate the two.
      const create = createMachine as (config: object, implementations: object) => unknown;
      return create({ ...chart, context }, implementations) as ProcessMachine<S>;
    },
  };
}

/**
 * Starts a typed machine: name its guards and actions, then write the chart with those names.
 *
 * @example
 * const machine = protocol<{ messages: { type: 'PING' }; context: { pings: number } }>()
 *   .define({ actions: { count: ({ context }) => context.pings++ } })
 *   .createMachine({ id: 'counter', context: () => ({ pings: 0 }), on: { PING: { actions: 'count' } } });
 */
export function protocol<S extends ProtocolTypes>(): Protocol<
  S,
  { guards: object; actions: object; delays: never }
> {
  return build({ guards: {}, actions: {}, delays: {} });
}
