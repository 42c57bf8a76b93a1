/** What a process of a token ring does when the token visits it. */
import { protocol, successorOf, type Id, type ProcessInput } from '../../../packages/core/index.js';
import { startsWithToken } from '../token.js';

export interface RingPosition {
  successor: Id;
  startsWithToken: boolean;
}

export const ringPositionOf = (input: ProcessInput): RingPosition => ({
  successor: successorOf(input),
  startsWithToken: startsWithToken(input),
});

export const inRing = protocol<{ messages: never; context: RingPosition }>().define({
  guards: {
    startsWithToken: ({ context }) => context.startsWithToken,
    isAlone: ({ context }) => context.successor === context.id,
    hasSuccessor: ({ context }) => context.successor !== context.id,
  },
});

export const starting = inRing.state({
  description: 'Finds its place in the ring',
  always: [
    { description: 'Is the first of the ring', guard: 'startsWithToken', target: 'keeping' },
    { description: 'Starts empty-handed', target: 'idle' },
  ],
});

export const visiting = protocol<{ messages: { type: 'TOKEN' }; context: RingPosition }>()
  .include(inRing)
  .define({
    actions: { passToken: ({ context, send }) => send(context.successor, { type: 'TOKEN' }) },
  });

export const passOn = {
  description: 'Has no use for the token, so passes it on',
  actions: 'passToken',
} as const;

export const visits = visiting.state({
  description: 'Enters at most once per visit of the token',
  initial: 'starting',
  states: {
    starting,
    keeping: {
      tags: ['idle', 'token'],
      description: 'Has the token at rest: the ring has not started, or has nobody else',
      on: {
        acquire: { description: 'Has the token, so enters', target: 'held' },
        ready: {
          description: 'Sends the token on its way',
          guard: 'hasSuccessor',
          actions: 'passToken',
          target: 'idle',
        },
      },
    },
    idle: {
      tags: 'idle',
      description: 'Does not want the critical section',
      on: {
        acquire: { description: 'Waits for the token', target: 'wanting' },
        TOKEN: passOn,
      },
    },
    wanting: {
      tags: 'wanting',
      description: 'Waits for the token',
      on: { TOKEN: { description: 'Takes the token and enters', target: 'held' } },
    },
    held: {
      tags: ['held', 'token'],
      description: 'Is in the critical section',
      on: {
        release: [
          { description: 'Leaves and keeps the token', guard: 'isAlone', target: 'keeping' },
          { description: 'Leaves and passes the token on', actions: 'passToken', target: 'idle' },
        ],
      },
    },
  },
});
