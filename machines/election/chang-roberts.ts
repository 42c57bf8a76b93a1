/**
 * Chang and Roberts, "An Improved Algorithm for Decentralized Extrema-Finding in Circular
 * Configurations of Processes", 1979. Here the smallest id wins.
 *
 * Ids travel round a one-way ring, and a participant lets only smaller ones pass. The one id that
 * comes home is the smallest. Being in `electing` is the participant flag.
 *
 * Assumes    reliable FIFO channels, and no crashes
 * Guarantees nobody ever names a wrong leader, and in the end all name the smallest id
 * Costs      2n to 3n−1 messages with one initiator; up to n(n+3)/2 when all start
 */
import {
  defineAlgorithm,
  lowestId,
  predecessorOf,
  protocol,
  successorOf,
  type Id,
} from '../../packages/core/index.js';

type Message = { type: 'ELECTION'; id: Id } | { type: 'ELECTED'; id: Id };

export interface Context {
  leader: Id | null;
  successor: Id;
}

export const rules = protocol<{ messages: Message; context: Context }>()
  .define({
    actions: {
      nominateSelf: ({ context, send }) =>
        send(context.successor, { type: 'ELECTION', id: context.id }),
      forgetLeader({ context }) {
        context.leader = null;
      },
      announce({ context, send }) {
        context.leader = context.id;
        send(context.successor, { type: 'ELECTED', id: context.id });
      },
    },
  })
  .upon(['ELECTION', 'ELECTED'], {
    guards: {
      isOwnId: ({ context, event }) => event.id === context.id,
      isSmaller: ({ context, event }) => event.id < context.id,
      isLarger: ({ context, event }) => event.id > context.id,
    },
    actions: {
      forward: ({ context, event: { type, id }, send }) => send(context.successor, { type, id }),
      follow({ context, event }) {
        context.leader = event.id;
      },
    },
  });

export const start = {
  description: 'Sends its id round the ring',
  actions: 'nominateSelf',
} as const;
export const passOn = {
  description: 'Passes the smaller id on',
  guard: 'isSmaller',
  actions: 'forward',
} as const;
export const replace = {
  description: 'Has a smaller id, so sends that instead',
  guard: 'isLarger',
  actions: 'nominateSelf',
} as const;

export const win = {
  description: 'Has its own id back, so wins and announces it',
  guard: 'isOwnId',
  actions: 'announce',
  target: 'coordinator',
} as const;
const follow = {
  description: 'Follows the winner, and passes the news on',
  guard: 'isSmaller',
  actions: ['follow', 'forward'],
  target: 'follower',
} as const;
const takePart = { target: 'electing' } as const;

export const chart = rules.chart({
  id: 'chang-roberts',
  context: (input) => ({ leader: null, successor: successorOf(input) }),
  initial: 'follower',
  states: {
    follower: {
      tags: 'follower',
      description: 'Is no participant, and follows the leader if it knows one',
      on: {
        elect: { ...start, ...takePart },
        ELECTION: [win, { ...passOn, ...takePart }, { ...replace, ...takePart }],
        ELECTED: follow,
      },
    },
    electing: {
      tags: 'electing',
      description: 'Is a participant',
      entry: 'forgetLeader',
      on: {
        ELECTION: [win, passOn, { description: 'Has sent a smaller id, so discards this one' }],
        ELECTED: follow,
      },
    },
    coordinator: {
      tags: 'coordinator',
      description: 'Has the smallest id, and is no longer a participant',
      on: { elect: { ...start, ...takePart }, ELECTION: [win, { ...replace, ...takePart }] },
    },
  },
  on: { ELECTED: { description: 'Has its announcement back, so removes it', guard: 'isOwnId' } },
});

export const changRoberts = defineAlgorithm({
  name: 'chang-roberts',
  family: 'election',
  machine: rules.createMachine(chart),
  description: 'Only smaller ids pass a participant; the id that comes home wins.',
  traits: ['ring', 'lowest id'],
  assumptions: ['reliable channels', 'FIFO', 'no crashes'],
  cost: '2n to n(n+3)/2',
  winner: lowestId,
  waitsFor: ({ context, tags }) =>
    tags.has('electing') ? { message: 'ELECTED', from: [predecessorOf(context)] } : undefined,
  display: { costAssumes: 'all who start do so at once' },
});
