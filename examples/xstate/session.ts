/** Signs in, and then refreshes its token in one region while it watches for idleness in another. */
import { assign, fromPromise, setup } from 'xstate';

export const session = setup({
  types: { context: {} as { token: string | null } },
  actors: {
    getToken: fromPromise<{ token: string }>(async () => (await fetch('/token')).json()),
  },
}).createMachine({
  id: 'session',
  context: { token: null },
  initial: 'signedOut',
  states: {
    signedOut: { entry: assign({ token: null }), on: { SIGN_IN: 'signedIn' } },
    signedIn: {
      type: 'parallel',
      on: { SIGN_OUT: 'signedOut' },
      states: {
        token: {
          initial: 'refreshing',
          states: {
            refreshing: {
              invoke: {
                src: 'getToken',
                onDone: {
                  target: 'fresh',
                  actions: assign({ token: ({ event }) => event.output.token }),
                },
                onError: '#session.signedOut',
              },
            },
            fresh: { after: { 300_000: 'refreshing' } },
          },
        },
        activity: {
          after: { 900_000: '#session.signedOut' },
          on: { CLICK: { target: 'activity', reenter: true } },
        },
      },
    },
  },
});
