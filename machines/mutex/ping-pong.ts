/**
 * Misra, "Detecting Termination of Distributed Computations Using Markers", 1983.
 *
 * Two tokens go round the ring and watch over each other; only PING grants entry. They carry a
 * counter, which advances when they meet. So a process that sees the same token with the same
 * counter twice in a row knows that the other is lost, and recreates it. No timer is needed.
 *
 * Assumes    FIFO channels, no crashes, and that one token at most is lost at a time
 * Guarantees mutual exclusion and entry within one lap, in spite of a lost token
 * Costs      2 messages per hop; idle tokens move on without bound
 */
import {
  defineAlgorithm,
  predecessorOf,
  protocol,
  QuorateError,
} from '../../packages/core/index.js';
import { inRing, ringPositionOf, starting, type RingPosition } from './token-ring/visits.js';

type Token = { type: 'PING'; counter: number } | { type: 'PONG'; counter: number };

interface Context extends RingPosition {
  modulus: number;
  /** The last token to arrive, as it arrived. */
  last: Token | null;
  /** The counter of the tokens that are here, or 0. */
  counter: number;
}

const rules = protocol<{ messages: Token; context: Context; options: { modulus?: number } }>()
  .include(inRing)
  .define({
    actions: {
      passPing({ context, send }) {
        send(context.successor, { type: 'PING', counter: context.counter });
      },
      passPong({ context, send }) {
        send(context.successor, { type: 'PONG', counter: context.counter });
      },
      forgetCounter({ context }) {
        context.counter = 0;
      },
      // The rules let either token leave first. A draw makes runs and checks cover both orders.
      tossCoin: ({ draw }) => draw('overtake', 2),
    },
  })
  .upon(['PING', 'PONG'], {
    guards: {
      isRepeat: ({ context: { last }, event }) =>
        last?.type === event.type && last.counter === event.counter,
    },
    actions: {
      remember({ context, event: { type, counter } }) {
        context.last = { type, counter };
      },
      forward: ({ context, event: { type, counter }, send }) =>
        send(context.successor, { type, counter }),
      keep({ context, event }) {
        context.counter = event.counter;
      },
      advance({ context, event }) {
        context.counter = (event.counter + 1) % context.modulus;
      },
    },
  })
  .upon('drawn', { guards: { overtakes: ({ event }) => event.value === 1 } });

const passBoth = ['passPing', 'passPong', 'forgetCounter'] as const;
const forward = { description: 'Passes it on', actions: ['remember', 'forward'] } as const;

const regenerate = {
  description: 'Has not seen the other token since, so makes it anew and passes both on',
  guard: 'isRepeat',
  actions: ['advance', ...passBoth],
} as const;

const regenerateAndEnter = {
  description: 'Has not seen the other token since, so makes it anew and enters',
  guard: 'isRepeat',
  actions: 'advance',
  target: 'held.withBoth',
} as const;

const held = rules.state({
  tags: ['held', 'token'],
  description: 'Is in the critical section',
  initial: 'withPing',
  states: {
    withPing: {
      description: 'PONG is on its way round',
      on: {
        PONG: {
          description: 'Has both tokens, so advances their counter',
          actions: ['remember', 'advance', 'tossCoin'],
          target: 'withBoth',
        },
        release: {
          description: 'Leaves and passes PING on',
          actions: ['passPing', 'forgetCounter'],
          target: '#ping-pong.idle',
        },
      },
    },
    withBoth: {
      description: 'PONG is here too',
      on: {
        drawn: {
          description: 'Lets PONG go ahead',
          guard: 'overtakes',
          actions: 'passPong',
          target: 'withPing',
        },
        release: [
          {
            description: 'Leaves and keeps the tokens',
            guard: 'isAlone',
            target: '#ping-pong.keeping',
          },
          {
            description: 'Leaves and passes both tokens on',
            actions: passBoth,
            target: '#ping-pong.idle',
          },
        ],
      },
    },
  },
});

const machine = rules.createMachine({
  id: 'ping-pong',
  context(input) {
    const { modulus = input.members.length + 1 } = input;
    const place = ringPositionOf(input);
    return { ...place, modulus, last: null, counter: place.startsWithToken ? 1 : 0 };
  },
  initial: 'starting',
  states: {
    starting,
    keeping: {
      tags: ['idle', 'token'],
      description: 'Has both tokens at rest: the ring has not started, or has nobody else',
      on: {
        acquire: { description: 'Has PING, so enters', target: 'held.withBoth' },
        ready: {
          description: 'Sends both tokens on their way',
          guard: 'hasSuccessor',
          actions: passBoth,
          target: 'idle',
        },
      },
    },
    idle: {
      tags: 'idle',
      description: 'Does not want the critical section',
      on: {
        acquire: { description: 'Waits for PING', target: 'wanting' },
        PING: [regenerate, forward],
        PONG: [regenerate, forward],
      },
    },
    wanting: {
      tags: 'wanting',
      description: 'Waits for PING',
      on: {
        PING: [
          regenerateAndEnter,
          { description: 'Takes PING and enters', actions: ['remember', 'keep'], target: 'held' },
        ],
        PONG: [regenerateAndEnter, forward],
      },
    },
    held,
  },
});

export const pingPong = defineAlgorithm({
  name: 'ping-pong',
  family: 'mutex',
  machine,
  description: 'Two tokens go round, and each makes the other anew if it is lost.',
  traits: ['token', 'static', 'ring'],
  assumptions: ['FIFO', 'one loss at a time', 'no crashes'],
  cost: '2 to ∞',
  delays: { entry: '0 to n−1', synchronization: '1 to n−1' },
  options: {
    modulus: {
      description: 'Where the counter wraps. By default n+1, the least that is safe',
      accepts: 'integer',
      resolve(modulus, members) {
        if (modulus === 0 || modulus === 1) throw new QuorateError('a counter needs at least 2.');
        return modulus ?? members.length + 1;
      },
    },
  },
  endless: true,
  waitsFor: ({ context }) => ({ message: 'PING', from: [predecessorOf(context)] }),
  display: {
    tokens: ['PING'],
    legend: { token: 'PING' },
    process: ({ context: { last } }) => ({ notes: [last && `saw ${last.type}(${last.counter})`] }),
  },
});
