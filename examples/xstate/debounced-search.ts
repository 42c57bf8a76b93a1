/** Searches once the user has stopped typing. Typing again drops the search in flight. */
import { assign, fromPromise, setup } from 'xstate';

export const search = setup({
  types: {
    context: {} as { text: string; hits: string[] },
    events: {} as { type: 'TYPE'; text: string } | { type: 'CLEAR' },
  },
  actors: {
    fetchHits: fromPromise<string[], { text: string }>(async ({ input }) =>
      (await fetch(`/search?q=${encodeURIComponent(input.text)}`)).json(),
    ),
  },
}).createMachine({
  id: 'search',
  context: { text: '', hits: [] },
  initial: 'idle',
  on: {
    TYPE: { target: '.debouncing', actions: assign({ text: ({ event }) => event.text.trim() }) },
    CLEAR: { target: '.idle', actions: assign({ text: '', hits: [] }) },
  },
  states: {
    idle: {},
    debouncing: { after: { 300: 'searching' } },
    searching: {
      invoke: {
        src: 'fetchHits',
        input: ({ context }) => ({ text: context.text }),
        onDone: { target: 'showing', actions: assign({ hits: ({ event }) => event.output }) },
        onError: 'failed',
      },
    },
    showing: {},
    failed: {},
  },
});
