/** Loads a user, gives up on a slow answer, and tries again with a growing pause. */
import { assign, fromPromise, setup } from 'xstate';

export const fetchWithRetry = setup({
  types: { context: {} as { user?: unknown; error?: unknown; attempts: number } },
  actors: {
    fetchUser: fromPromise(async ({ signal }) => (await fetch('/user', { signal })).json()),
  },
  guards: { mayRetry: ({ context }) => context.attempts < 3 },
  delays: { backoff: ({ context }) => 500 * 2 ** context.attempts },
}).createMachine({
  id: 'fetch-with-retry',
  context: { attempts: 0 },
  initial: 'idle',
  states: {
    idle: { on: { FETCH: 'loading' } },
    loading: {
      entry: assign({ attempts: ({ context }) => context.attempts + 1 }),
      invoke: {
        src: 'fetchUser',
        onDone: { target: 'loaded', actions: assign({ user: ({ event }) => event.output }) },
        onError: { target: 'failed', actions: assign({ error: ({ event }) => event.error }) },
      },
      after: { 10_000: 'failed' },
      on: { CANCEL: { target: 'idle', actions: assign({ attempts: 0 }) } },
    },
    failed: {
      after: { backoff: { guard: 'mayRetry', target: 'loading' } },
      on: { RETRY: { target: 'loading', actions: assign({ attempts: 0 }) } },
    },
    loaded: { type: 'final' },
  },
});
