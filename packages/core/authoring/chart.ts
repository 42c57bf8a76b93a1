import type {
  MetaObject,
  ParameterizedObject,
  StateMachine,
  StateSchema,
  StateValue,
} from 'xstate';
import type {
  Command,
  ElectionEvent,
  HostEvent,
  Id,
  MutexEvent,
  ProcessInput,
} from '../contract.js';
import type { Guard } from './guards.js';

/** The types of one protocol. */
export interface ProtocolTypes {
  /** The messages that a process receives, as a union. */
  messages: { type: string };
  /** The messages that it sends, where a role sends others than it receives. */
  sends?: { type: string };
  /** The names of the algorithm's roles, as a union. They type `roles` in the input. */
  roles?: string;
  /** What it tells its application with `output`. */
  outputs?: { type: string };
  /** What a process remembers, beside its `id` and the `members`. */
  context: object;
  /** What the application asks of it. By default, the events of mutexes and elections. */
  events?: { type: string };
  /** The algorithm's options, which arrive as input. */
  options?: object;
}

export type ContextOf<S extends ProtocolTypes> = S['context'] & {
  readonly id: Id;
  readonly members: readonly Id[];
};
export type InputOf<S extends ProtocolTypes> = (S extends { roles: string }
  ? Omit<ProcessInput, 'role' | 'roles'>
  : ProcessInput) &
  (S extends { options: infer O } ? O : unknown) &
  (S extends { roles: infer R extends string }
    ? { role: R; roles: Readonly<Record<R, readonly Id[]>> }
    : unknown);
export type SentBy<S extends ProtocolTypes> = S extends { sends: infer M extends { type: string } }
  ? M
  : S['messages'];
export type OutputOf<S extends ProtocolTypes> = S extends {
  outputs: infer O extends { type: string };
}
  ? O
  : never;
export type OwnEventOf<S extends ProtocolTypes> = S extends {
  events: infer E extends { type: string };
}
  ? E
  : MutexEvent | ElectionEvent;
export type EventOf<S extends ProtocolTypes> =
  (S['messages'] & { from: Id }) | OwnEventOf<S> | HostEvent;

/** The names given so far. A guard or an action maps to the event types that it can handle. */
export interface RuleNames {
  guards: object;
  actions: object;
  delays: string;
}

type Handling<Table, Type> = {
  [Name in keyof Table & string]: Type extends Table[Name] ? Name : never;
}[keyof Table & string];

type OneOrMany<T> = T | readonly T[];

/** XState's transition, with guards and actions limited to those that can handle the event. */
export interface Transition<GuardName, Action, Target = string> {
  description?: string;
  guard?: Guard<GuardName>;
  actions?: OneOrMany<Action>;
  target?: OneOrMany<Target>;
  reenter?: boolean;
}

type Transitions<N extends RuleNames, Target, Type = string> =
  Target | OneOrMany<Transition<Handling<N['guards'], Type>, Handling<N['actions'], Type>, Target>>;

/** XState's state, with only names in it, so that a drawing of the chart shows every rule. */
export type State<S extends ProtocolTypes, N extends RuleNames, Target = string> = {
  id?: string;
  type?: 'parallel' | 'history' | 'final';
  history?: 'shallow' | 'deep';
  description?: string;
  tags?: OneOrMany<string>;
  initial?: string;
  states?: Record<string, State<S, N>>;
  entry?: OneOrMany<Handling<N['actions'], string>>;
  exit?: OneOrMany<Handling<N['actions'], string>>;
  on?: { [Type in EventOf<S>['type']]?: Transitions<N, Target, Type> };
  always?: Transitions<N, Target>;
  after?: { [Delay in N['delays']]?: Transitions<N, Target> };
};

/** What a whole chart has that a state in it does not. */
export type ChartRoot<S extends ProtocolTypes> = {
  id: string;
  context: (input: InputOf<S>) => S['context'];
};

export type Chart<S extends ProtocolTypes, N extends RuleNames> = State<S, N> & ChartRoot<S>;

/** An ordinary XState machine. */
export type ProcessMachine<S extends ProtocolTypes> = StateMachine<
  ContextOf<S>,
  EventOf<S>,
  Record<never, never>,
  never,
  ParameterizedObject,
  ParameterizedObject,
  string,
  StateValue,
  string,
  InputOf<S>,
  unknown,
  Command<SentBy<S>> | OutputOf<S>,
  MetaObject,
  StateSchema
>;
