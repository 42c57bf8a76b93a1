/** The arbiter of Maekawa's algorithm: one vote, which belongs to the earliest request. */
import { undraft, precedes, protocol, type Stamped } from '../../../packages/core/index.js';
import type { VoteMessage } from './votes.js';
import { enqueued, requestOf } from '../request-queue.js';

export type ArbiterMessage =
  | { type: 'REQUEST'; stamp: number }
  | VoteMessage
  | { type: 'FAILED' }
  | { type: 'INQUIRE' }
  | { type: 'RELINQUISH' };

export interface Arbiter {
  clock: number;
  /** The request that has the vote. */
  holder: Stamped | null;
  /** The requests that wait for it, the earliest first. */
  queue: Stamped[];
}

export const arbitrating = protocol<{ messages: ArbiterMessage; context: Arbiter }>()
  .define({
    guards: {
      someoneWaits: ({ context }) => context.queue.length > 0,
    },
    actions: {
      grantEarliest({ context, send }) {
        const [earliest, ...rest] = undraft(context.queue);
        context.holder = earliest;
        context.queue = rest;
        send(earliest.id, { type: 'GRANT' });
      },
      inquire: ({ context, send }) => send(context.holder!.id, { type: 'INQUIRE' }),
      failDisplaced: ({ context, send }) => send(context.queue[0].id, { type: 'FAILED' }),
      requeueHolder({ context }) {
        context.queue = enqueued(context.queue, context.holder!);
      },
      unlock({ context }) {
        context.holder = null;
      },
    },
  })
  .upon('REQUEST', {
    guards: {
      isEarliest: ({ context: { holder, queue }, event }) =>
        [holder!, ...queue.slice(0, 1)].every((rival) => precedes(requestOf(event), rival)),
    },
    actions: {
      enqueue({ context, event }) {
        context.clock = Math.max(context.clock, event.stamp);
        context.queue = enqueued(context.queue, requestOf(event));
      },
      fail: ({ event, send }) => send(event.from, { type: 'FAILED' }),
    },
  })
  .upon(['RELEASE', 'RELINQUISH'], {
    guards: {
      isFromHolder: ({ context, event }) => event.from === context.holder?.id,
    },
  });

const free = arbitrating.state({
  description: 'Has its vote',
  on: {
    REQUEST: {
      description: 'Has its vote, so grants it',
      actions: ['enqueue', 'grantEarliest'],
      target: 'locked',
    },
  },
  always: {
    description: 'Grants it to the earliest request',
    guard: 'someoneWaits',
    actions: 'grantEarliest',
    target: 'locked',
  },
});

const granted = arbitrating.state({
  description: 'Every queued request knows that it is behind',
  on: {
    REQUEST: {
      description: 'Has voted for a later request, so asks for its vote back',
      guard: 'isEarliest',
      actions: ['enqueue', 'inquire'],
      target: 'inquiring',
    },
  },
});

/** The one rule in which the published algorithm and the repaired one differ. */
const displace = {
  published: { description: 'Puts the request first, and tells nobody', actions: 'enqueue' },
  repaired: {
    description: 'Puts the request first, and tells the displaced one that it failed',
    actions: ['failDisplaced', 'enqueue'],
  },
} as const;

export const arbiter = (form: keyof typeof displace): ReturnType<typeof arbitrating.state> => ({
  description: 'Gives its vote to one requester at a time',
  initial: 'free',
  states: {
    free,
    locked: {
      description: 'Has given its vote',
      on: {
        REQUEST: {
          description: 'Knows of an earlier request, so queues this one and says that it failed',
          actions: ['enqueue', 'fail'],
        },
        RELINQUISH: {
          description: 'Has its vote back, and queues the request that gave it up',
          guard: 'isFromHolder',
          actions: ['requeueHolder', 'unlock'],
          target: 'free',
        },
        RELEASE: {
          description: 'Has its vote back',
          guard: 'isFromHolder',
          actions: 'unlock',
          target: 'free',
        },
      },
      initial: 'granted',
      states: {
        granted,
        inquiring: {
          description: 'Wants its vote back for the first in the queue, which has had no FAILED',
          on: { REQUEST: { guard: 'isEarliest', ...displace[form] } },
        },
      },
    },
  },
});
