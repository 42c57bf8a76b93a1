/** A list that spawns an actor for each upload, and keeps the references in its context. */
import { assign, enqueueActions, fromPromise, sendParent, setup, type ActorRefFrom } from 'xstate';

const upload = setup({
  actors: { put: fromPromise(() => fetch('/files', { method: 'PUT' })) },
}).createMachine({
  id: 'upload',
  initial: 'sending',
  states: {
    sending: { invoke: { src: 'put', onDone: 'stored', onError: 'failed' } },
    failed: { on: { RETRY: 'sending' } },
    stored: { entry: sendParent(({ self }) => ({ type: 'STORED', id: self.id })) },
  },
});

export const uploads = setup({
  types: {
    context: {} as { items: ActorRefFrom<typeof upload>[] },
    events: {} as { type: 'ADD' } | { type: 'RETRY_ALL' } | { type: 'STORED'; id: string },
  },
  actors: { upload },
}).createMachine({
  id: 'uploads',
  context: { items: [] },
  on: {
    ADD: {
      guard: ({ context }) => context.items.length < 3,
      actions: assign({ items: ({ context, spawn }) => [...context.items, spawn('upload')] }),
    },
    RETRY_ALL: {
      actions: enqueueActions(({ context, enqueue }) => {
        for (const item of context.items) enqueue.sendTo(item, { type: 'RETRY' });
      }),
    },
    STORED: {
      actions: enqueueActions(({ context, event, enqueue }) => {
        enqueue.stopChild(event.id);
        enqueue.assign({ items: context.items.filter(({ id }) => id !== event.id) });
      }),
    },
  },
});
