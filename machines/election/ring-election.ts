/**
 * The textbook's ring election, after Le Lann, "Distributed Systems: Towards a Formal Approach", 1977.
 *
 * An ELECTION goes round the ring and collects the id of every live process. Where it comes round,
 * the highest id is announced in a second lap. Both messages stop at any process that has seen
 * them, so they cannot circle for ever when their initiator crashes.
 *
 * Assumes    reliable channels, and that nobody crashes during an election
 * Guarantees in the end all follow the highest live id
 * Costs      2n messages per initiator
 */
import {
  defineAlgorithm,
  highestId,
  including,
  predecessorOf,
  protocol,
  successorOf,
  without,
  type Id,
} from '../../packages/core/index.js';

type Message =
  { type: 'ELECTION'; members: Id[] } | { type: 'COORDINATOR'; leader: Id; informed: Id[] };

interface Context {
  leader: Id | null;
  suspects: Id[];
  /** The next process round the ring that is not suspected. */
  successor: Id;
  /** The process has restarted, and has not started its election yet. */
  recovering: boolean;
}

const rules = protocol<{ messages: Message; context: Context }>()
  .define({
    guards: {
      knowsNoLeader: ({ context }) => context.leader === null,
      isRecovering: ({ context }) => context.recovering,
    },
    actions: {
      startList({ context, send }) {
        context.recovering = false;
        send(context.successor, { type: 'ELECTION', members: [context.id] });
      },
      forgetLeader({ context }) {
        context.leader = null;
      },
    },
  })
  .upon('ELECTION', {
    guards: {
      hasComeRound: ({ context, event }) => event.members.includes(context.id),
      challengesLeader: ({ context: { id, leader }, event: { members } }) =>
        !members.includes(id) && members.some((member) => member > (leader ?? 0)),
    },
    actions: {
      joinList: ({ context, event, send }) =>
        send(context.successor, { type: 'ELECTION', members: [...event.members, context.id] }),
      // It sends the announcement to itself first, so one rule handles it at every process.
      announce: ({ context, event, send }) =>
        send(context.id, { type: 'COORDINATOR', leader: Math.max(...event.members), informed: [] }),
    },
  })
  .upon('COORDINATOR', {
    guards: {
      hasBeenInformed: ({ context, event }) => event.informed.includes(context.id),
      namesSuspect: ({ context, event }) => context.suspects.includes(event.leader),
      namesUs: ({ context, event }) => event.leader === context.id,
    },
    actions: {
      recordAndForward({ context, event: { leader, informed }, send }) {
        context.leader = leader;
        send(context.successor, {
          type: 'COORDINATOR',
          leader,
          informed: [...informed, context.id],
        });
      },
    },
  })
  .upon(['suspect', 'trust'], {
    guards: {
      isLeader: ({ context, event }) => event.id === context.leader,
      isNewSuccessor: ({ context, event }) =>
        successorOf(context, without(context.suspects, event.id)) === event.id,
    },
    actions: {
      mendRing({ context, event }) {
        const update = event.type === 'suspect' ? including : without;
        context.suspects = update(context.suspects, event.id);
        context.successor = successorOf(context, context.suspects);
      },
    },
  });

const joinElection = {
  description: 'Adds its id and passes the list on',
  guard: 'challengesLeader',
  actions: 'joinList',
  target: 'electing',
} as const;

const hearResult = [
  { description: 'Has seen this announcement, so removes it', guard: 'hasBeenInformed' },
  {
    description: 'Knows that the winner has crashed, so starts again',
    guard: 'namesSuspect',
    actions: 'startList',
  },
  {
    description: 'Has won, and passes the news on',
    guard: 'namesUs',
    actions: 'recordAndForward',
    target: 'coordinator',
  },
  {
    description: 'Follows the winner, and passes the news on',
    actions: 'recordAndForward',
    target: 'follower',
  },
] as const;

const machine = rules.createMachine({
  id: 'ring-election',
  context: (input) => ({
    leader: null,
    suspects: [],
    successor: successorOf(input),
    recovering: input.restarted ?? false,
  }),
  initial: 'follower',
  states: {
    follower: {
      tags: 'follower',
      description: 'Follows the leader, if it knows one',
      on: {
        elect: {
          description: 'Starts a list with its own id',
          guard: 'knowsNoLeader',
          actions: 'startList',
          target: 'electing',
        },
        ready: {
          description: 'Has recovered, so starts a list',
          guard: 'isRecovering',
          actions: 'startList',
          target: 'electing',
        },
        suspect: {
          description: 'Has lost its leader, so starts a list',
          guard: 'isLeader',
          actions: ['mendRing', 'startList'],
          target: 'electing',
        },
        ELECTION: joinElection,
        COORDINATOR: hearResult,
      },
    },
    electing: {
      tags: 'electing',
      description: 'Knows no leader, and waits for the result',
      entry: 'forgetLeader',
      on: { COORDINATOR: hearResult },
    },
    coordinator: {
      tags: 'coordinator',
      description: 'Had the highest id on the list',
      on: { ELECTION: joinElection, COORDINATOR: hearResult },
    },
  },
  // A process keeps its leader for as long as no list challenges it.
  on: {
    elect: { description: 'Starts a list with its own id', actions: 'startList' },
    ELECTION: [
      {
        description: 'Is on the list already, so announces the highest id',
        guard: 'hasComeRound',
        actions: 'announce',
      },
      { description: 'Adds its id and passes the list on', actions: 'joinList' },
    ],
    suspect: { description: 'Will skip that process', actions: 'mendRing' },
    trust: [
      {
        description: 'Has its successor back, so starts a list',
        guard: 'isNewSuccessor',
        actions: ['mendRing', 'startList'],
      },
      { description: 'Will no longer skip that process', actions: 'mendRing' },
    ],
  },
});

export const ringElection = defineAlgorithm({
  name: 'ring-election',
  family: 'election',
  machine,
  description: 'One lap collects the live ids; a second announces the highest.',
  traits: ['ring', 'highest id'],
  assumptions: ['reliable channels', 'no crash during an election'],
  cost: '2n',
  winner: highestId,
  waitsFor: ({ context, tags }) =>
    tags.has('electing')
      ? { message: 'COORDINATOR', from: [predecessorOf(context, context.suspects)] }
      : undefined,
  display: { costAssumes: 'one process starts, and none is down' },
});
