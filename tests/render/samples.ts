import { and, assign, createMachine, not, or, stateIn } from 'xstate';

/** Uses every feature that a chart can show, and arrows that cross the borders of states. */
export const everything = createMachine({
  id: 'everything',
  type: 'parallel',
  on: { PING: { actions: 'pong', description: 'Answers in any state' } },
  states: {
    worker: {
      initial: 'idle',
      on: { reset: '.idle' },
      states: {
        idle: {
          tags: 'follower',
          description: 'Has nothing to do',
          entry: 'forget',
          on: {
            start: [
              { guard: and(['isReady', not('isLate')]), target: 'busy.second' },
              { guard: or(['isLate', stateIn('#watching')]), target: 'busy' },
              { actions: { type: 'send', params: { message: 'NO' } } },
            ],
            resume: 'busy.last',
          },
        },
        busy: {
          initial: 'first',
          description: 'Works in two steps',
          exit: assign({}),
          after: { timeout: { target: 'idle', actions: 'giveUp' } },
          on: { TICK: { target: 'busy', reenter: true }, NOTE: { guard: () => true } },
          onDone: 'idle',
          states: {
            first: { always: { guard: 'isQuick', target: 'second' } },
            second: { on: { finish: 'over', abort: '#everything.worker.idle' } },
            over: { type: 'final' },
            last: { type: 'history' },
          },
        },
      },
    },
    watcher: {
      initial: 'watching',
      states: {
        watching: { id: 'watching', after: { 100: 'asleep' } },
        asleep: { on: { WAKE: 'watching', ALARM: { target: 'watching', actions: 'ring' } } },
      },
    },
  },
});

/** Names that are syntax in XML or in Mermaid, or that are in other scripts. */
export const awkwardNames = [
  '<script>alert(1)</script>',
  '"quoted" & \'single\'',
  'a: b; c # d %% e',
  'end',
  'direction LR',
  '{ } --> [*] [[fork]]',
  '**bold** _x_ `y` $$z$$',
  '節点 Ωμέγα узел',
];

export const awkward = createMachine({
  id: awkwardNames[0],
  initial: awkwardNames[0],
  states: Object.fromEntries(
    awkwardNames.map((name, n) => [
      name,
      {
        description: name,
        on: {
          [name]: [
            { guard: name, actions: name, target: awkwardNames[(n + 1) % awkwardNames.length] },
            { actions: name, description: name },
          ],
        },
      },
    ]),
  ),
});

export const textbookDiagram = `processes:
  P1: [a, b, c]
  P2: [d, e, f]
  P3: [g, h, i, j]
messages: [b -> e, d -> h, i -> c, f -> j]
`;
