/**
 * Hirschberg and Sinclair, "Decentralized Extrema-Finding in Circular Configurations of
 * Processors", 1980. The highest id wins.
 *
 * A candidate sends its id a fixed distance both ways round the ring. If neither probe meets a
 * higher id, both come back, and the candidate doubles the distance. Two candidates that survive a
 * distance are further apart than it, so every doubling costs O(n). A probe that goes all the way
 * round has won.
 *
 * Assumes    reliable channels in both directions, and no crashes
 * Guarantees nobody ever names a wrong leader, and in the end all name the highest id
 * Costs      at most 8n(1+⌈log₂n⌉) messages, on any ring
 */
import {
  defineAlgorithm,
  highestId,
  predecessorOf,
  protocol,
  successorOf,
  type Id,
} from '../../packages/core/index.js';

/** In a ring of two, both neighbours are one process, so a message says which way it travels. */
type Way = 'forward' | 'back';
const OPPOSITE = { forward: 'back', back: 'forward' } as const;

type Message =
  /** `hops` counts down from `distance`, and the probe turns round where it is 1. */
  | { type: 'PROBE'; id: Id; distance: number; hops: number; way: Way }
  | { type: 'REPLY'; id: Id; distance: number; way: Way }
  | { type: 'ELECTED'; id: Id };

interface Context {
  leader: Id | null;
  neighbours: Record<Way, Id>;
  /** How far the candidate's probes go. It is 0 for a process that is no candidate. */
  distance: number;
  /** The way that the first of the two replies travelled. */
  replied: Way | null;
}

export const rules = protocol<{ messages: Message; context: Context }>()
  .define({
    actions: {
      probe({ context, send }) {
        const distance = (context.distance = Math.max(1, 2 * context.distance));
        context.replied = null;
        for (const way of ['forward', 'back'] as const) {
          const { id, neighbours } = context;
          send(neighbours[way], { type: 'PROBE', id, distance, hops: distance, way });
        }
      },
      withdraw({ context }) {
        context.distance = 0;
        context.replied = null;
      },
      announce({ context, send }) {
        context.leader = context.id;
        send(context.neighbours.forward, { type: 'ELECTED', id: context.id });
      },
    },
  })
  .upon(['PROBE', 'REPLY', 'ELECTED'], {
    guards: {
      isOwnId: ({ context, event }) => event.id === context.id,
      isHigher: ({ context, event }) => event.id > context.id,
    },
  })
  .upon('PROBE', {
    actions: {
      relayProbe({ context: { neighbours }, event: { id, distance, hops, way }, send }) {
        const back = OPPOSITE[way];
        if (hops > 1) send(neighbours[way], { type: 'PROBE', id, distance, hops: hops - 1, way });
        else send(neighbours[back], { type: 'REPLY', id, distance, way: back });
      },
    },
  })
  .upon('REPLY', {
    guards: {
      isFirstReply: ({ context, event }) =>
        event.id === context.id && event.distance === context.distance && !context.replied,
      isSecondReply: ({ context, event }) =>
        event.id === context.id &&
        event.distance === context.distance &&
        context.replied === OPPOSITE[event.way],
    },
    actions: {
      noteReply({ context, event }) {
        context.replied = event.way;
      },
      relayReply: ({ context, event: { id, distance, way }, send }) =>
        send(context.neighbours[way], { type: 'REPLY', id, distance, way }),
    },
  })
  .upon('ELECTED', {
    actions: {
      follow({ context, event: { id }, send }) {
        context.leader = id;
        send(context.neighbours.forward, { type: 'ELECTED', id });
      },
    },
  });

const relay = {
  description: 'Passes the higher id on, or replies if it has gone far enough',
  guard: 'isHigher',
  actions: 'relayProbe',
} as const;
const discard = { description: 'Discards the probe, which cannot win' } as const;

export const chart = rules.chart({
  id: 'hirschberg-sinclair',
  context: (input) => ({
    leader: null,
    neighbours: { forward: successorOf(input), back: predecessorOf(input) },
    distance: 0,
    replied: null,
  }),
  initial: 'asleep',
  states: {
    asleep: {
      tags: 'follower',
      description: 'Has heard of no election',
      on: {
        elect: { description: 'Probes both neighbours', target: 'electing.candidate' },
        PROBE: [
          { ...relay, target: 'electing.defeated' },
          { description: 'Has a higher id, so stands itself', target: 'electing.candidate' },
        ],
      },
    },
    electing: {
      tags: 'electing',
      description: 'Takes part in the election',
      initial: 'candidate',
      on: {
        ELECTED: {
          description: 'Follows the winner, and passes the news on',
          actions: 'follow',
          target: 'follower',
        },
      },
      states: {
        candidate: {
          description: 'Waits for both of its probes to come back',
          entry: 'probe',
          on: {
            PROBE: [
              {
                description: 'Has its own id back from round the ring, so wins and announces it',
                guard: 'isOwnId',
                actions: ['withdraw', 'announce'],
                target: '#coordinator',
              },
              { ...relay, actions: ['withdraw', 'relayProbe'], target: 'defeated' },
              discard,
            ],
            REPLY: [
              { description: 'Notes the first reply', guard: 'isFirstReply', actions: 'noteReply' },
              {
                description: 'Has both replies, so probes twice as far',
                guard: 'isSecondReply',
                target: 'candidate',
                reenter: true,
              },
            ],
          },
        },
        defeated: {
          description: 'Has seen a higher id, and only relays',
          on: {
            PROBE: [relay, discard],
            REPLY: { description: 'Passes the reply on', guard: 'isHigher', actions: 'relayReply' },
          },
        },
      },
    },
    follower: { tags: 'follower', description: 'Follows the winner' },
    coordinator: { id: 'coordinator', tags: 'coordinator', description: 'Has the highest id' },
  },
});

export const hirschbergSinclair = defineAlgorithm({
  name: 'hirschberg-sinclair',
  family: 'election',
  machine: rules.createMachine(chart),
  description: 'Candidates probe both ways round the ring, twice as far each time.',
  traits: ['two-way ring', 'highest id'],
  assumptions: ['reliable channels', 'no crashes'],
  cost: 'at most 8n(1+⌈log₂n⌉)',
  winner: highestId,
  waitsFor({ context: { neighbours, distance, replied }, tags }) {
    if (!tags.has('electing')) return undefined;
    if (distance === 0) return { message: 'ELECTED', from: [neighbours.back] };
    const from = replied ? [neighbours[replied]] : [...new Set(Object.values(neighbours))];
    return { message: 'REPLY', from };
  },
  display: {
    legend: { token: 'candidate', badge: 'the distance of its probes' },
    process: ({ context: { distance } }) =>
      distance > 0 ? { marks: ['token'], badge: distance, notes: [`distance ${distance}`] } : {},
    message: ({ type, id }) => `${type} ${String(id)}`,
  },
});
