// Ricart-Agrawala as a user would write it: plain XState and immer, no import from the product.
// Its twin is ricart-agrawala.pml; the two have the same reachable states.
import { produce } from 'immer';
import { assign, enqueueActions, setup } from 'xstate';

interface Context {
  id: number;
  peers: number[];
  clock: number;
  stamp: number;
  replies: number;
  deferred: number[];
}
type Request = { type: 'REQUEST'; from: number; stamp: number };
type Event = { type: 'acquire' } | { type: 'release' } | Request | { type: 'OK'; from: number };
type Send = { type: 'send'; to: number; message: { type: string; stamp?: number } };

const machine = setup({
  types: {} as {
    context: Context;
    events: Event;
    emitted: Send;
    input: { id: number; members: number[] };
  },
  guards: {
    theirsIsEarlier: ({ context, event }) => {
      const { stamp, from } = event as Request;
      return stamp < context.stamp || (stamp === context.stamp && from < context.id);
    },
    isLastReply: ({ context }) => context.replies + 1 === context.peers.length,
  },
  actions: {
    stampRequest: assign(({ context }) => ({ clock: context.clock + 1, stamp: context.clock + 1 })),
    advanceClock: assign(({ context, event }) => ({
      clock: Math.max(context.clock, (event as Request).stamp),
    })),
    countReply: assign(({ context }) => ({ replies: context.replies + 1 })),
    defer: assign(({ context, event }) =>
      produce(context, (draft) => {
        draft.deferred.push((event as Request).from);
        draft.deferred.sort((a, b) => a - b);
      }),
    ),
    forgetRequest: assign({ stamp: 0, replies: 0, deferred: [] }),
    askEveryone: enqueueActions(({ context, enqueue }) => {
      for (const to of context.peers)
        enqueue.emit({ type: 'send', to, message: { type: 'REQUEST', stamp: context.stamp } });
    }),
    reply: enqueueActions(({ event, enqueue }) => {
      enqueue.emit({ type: 'send', to: (event as Request).from, message: { type: 'OK' } });
    }),
    replyToDeferred: enqueueActions(({ context, enqueue }) => {
      for (const to of context.deferred)
        enqueue.emit({ type: 'send', to, message: { type: 'OK' } });
    }),
  },
}).createMachine({
  id: 'ricart-agrawala-twin',
  context: ({ input }) => ({
    id: input.id,
    peers: input.members.filter((member) => member !== input.id),
    clock: 0,
    stamp: 0,
    replies: 0,
    deferred: [],
  }),
  initial: 'idle',
  states: {
    idle: {
      tags: 'idle',
      on: {
        acquire: { target: 'wanting', actions: ['stampRequest', 'askEveryone'] },
        REQUEST: { actions: ['advanceClock', 'reply'] },
      },
    },
    wanting: {
      tags: 'wanting',
      on: {
        REQUEST: [
          { guard: 'theirsIsEarlier', actions: ['advanceClock', 'reply'] },
          { actions: ['advanceClock', 'defer'] },
        ],
        OK: [
          { guard: 'isLastReply', target: 'held', actions: 'countReply' },
          { actions: 'countReply' },
        ],
      },
    },
    held: {
      tags: 'held',
      on: {
        REQUEST: { actions: ['advanceClock', 'defer'] },
        release: { target: 'idle', actions: ['replyToDeferred', 'forgetRequest'] },
      },
    },
  },
});

export default { name: 'ricart-agrawala-twin', family: 'mutex', machine };
