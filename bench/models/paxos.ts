// Single-decree Paxos as a user would write it: one plain XState machine that is both proposer and
// acceptor, and a function as its invariant. A process proposes its id, with its id as the ballot.
import { assign, enqueueActions, setup } from 'xstate';

interface Proposal {
  ballot: number;
  value: number;
}

interface Context {
  id: number;
  members: number[];
  promised: number;
  accepted: Proposal | null;
  /** Who has answered in the present phase. */
  answered: number[];
  /** The value to propose, with the ballot in which an acceptor had accepted it. */
  best: Proposal | null;
  decided: number | null;
}

type Message =
  | { type: 'PREPARE'; ballot: number }
  | { type: 'PROMISE'; accepted: Proposal | null }
  | ({ type: 'ACCEPT' } & Proposal)
  | { type: 'ACCEPTED' };
type Event = { type: 'propose' } | (Message & { from: number });
type Of<Type> = Extract<Event, { type: Type }>;

const machine = setup({
  types: {} as {
    context: Context;
    events: Event;
    emitted: { type: 'send'; to: number; message: Message };
    input: { id: number; members: number[] };
  },
  guards: {
    isNotOutdated: ({ context, event }) => (event as Of<'PREPARE'>).ballot >= context.promised,
    hasMajority: ({ context }) => 2 * context.answered.length > context.members.length,
  },
  actions: {
    prepare: enqueueActions(({ context, enqueue }) => {
      enqueue.assign({ best: { ballot: 0, value: context.id } });
      for (const to of context.members)
        enqueue.emit({ type: 'send', to, message: { type: 'PREPARE', ballot: context.id } });
    }),
    promise: enqueueActions(({ context: { accepted }, event, enqueue }) => {
      const { from, ballot } = event as Of<'PREPARE'>;
      enqueue.assign({ promised: ballot });
      enqueue.emit({ type: 'send', to: from, message: { type: 'PROMISE', accepted } });
    }),
    noteAnswer: assign(({ context, event }) => ({
      answered: [...context.answered, (event as Of<'ACCEPTED'>).from].sort((a, b) => a - b),
    })),
    adoptLater: assign(({ context: { best }, event }) => {
      const { accepted } = event as Of<'PROMISE'>;
      return { best: accepted && accepted.ballot > best!.ballot ? accepted : best };
    }),
    askToAccept: enqueueActions(({ context, enqueue }) => {
      const proposal = { ballot: context.id, value: context.best!.value };
      enqueue.assign({ answered: [], best: proposal });
      for (const to of context.members)
        enqueue.emit({ type: 'send', to, message: { type: 'ACCEPT', ...proposal } });
    }),
    accept: enqueueActions(({ event, enqueue }) => {
      const { from, ballot, value } = event as Of<'ACCEPT'>;
      enqueue.assign({ promised: ballot, accepted: { ballot, value } });
      enqueue.emit({ type: 'send', to: from, message: { type: 'ACCEPTED' } });
    }),
    decide: assign(({ context }) => ({ decided: context.best!.value, answered: [], best: null })),
  },
}).createMachine({
  id: 'merged-paxos',
  context: ({ input: { id, members } }) => ({
    id,
    members,
    promised: 0,
    accepted: null,
    answered: [],
    best: null,
    decided: null,
  }),
  on: {
    PREPARE: { guard: 'isNotOutdated', actions: 'promise' },
    ACCEPT: { guard: 'isNotOutdated', actions: 'accept' },
  },
  initial: 'idle',
  states: {
    idle: { on: { propose: { target: 'preparing', actions: 'prepare' } } },
    preparing: {
      on: { PROMISE: { actions: ['noteAnswer', 'adoptLater'] } },
      always: { guard: 'hasMajority', target: 'accepting', actions: 'askToAccept' },
    },
    accepting: {
      on: { ACCEPTED: { actions: 'noteAnswer' } },
      always: { guard: 'hasMajority', target: 'decided', actions: 'decide' },
    },
    decided: {},
  },
});

export default {
  name: 'merged-paxos',
  family: { name: 'consensus', request: 'propose' },
  machine,
  properties: [
    {
      name: 'agreement',
      always: ({ processes }: { processes: readonly { context: Context }[] }) =>
        new Set(processes.flatMap(({ context }) => context.decided ?? [])).size <= 1,
    },
  ],
};
