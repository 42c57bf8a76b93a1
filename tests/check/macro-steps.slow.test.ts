import { assign, createMachine, emit } from 'xstate';
import { check } from 'quorate';
import { ricartAgrawala } from 'quorate/machines';

const tellPeer = emit({ type: 'send', to: 2, message: { type: 'DONE' } });

/** P2 sends NOTE to P1, which also has a `go` of its own. Only one order of the two breaks the property. */
function race(on, property) {
  const first = createMachine({
    context: ({ input }) => ({
      noted: false,
      went: false,
      ...input?.stored,
      restarted: input?.restarted,
    }),
    on,
  });
  const second = createMachine({
    context: { told: false },
    on: {
      go: { actions: emit({ type: 'send', to: 1, message: { type: 'NOTE' } }) },
      DONE: { actions: assign({ told: true }) },
    },
  });
  return {
    name: 'race',
    family: { name: 'race', request: 'go' },
    roles: { first: { machine: first, count: 1 }, second: { machine: second, count: 1 } },
    durable: ['noted', 'went'],
    monitors: { heard: { initial: '', on: { said: (_, { what }) => what } } },
    properties: [{ name: 'claim', ...property }],
  };
}

const note = assign({ noted: true });
const go = assign({ went: true });
const noteUnlessRestarted = { guard: ({ context }) => !context.restarted, actions: note };
const atTheEnd = (holds) => ({
  eventually: ({ processes: [first, second] }) => holds({ ...first.context, ...second.context }),
});

test.each([
  [
    'a monitor hears the difference',
    race(
      {
        NOTE: { actions: note },
        go: {
          actions: [
            go,
            emit(({ context }) => ({ type: 'said', what: context.noted ? 'late' : 'early' })),
          ],
        },
      },
      { always: ({ monitors }) => monitors.heard !== 'late' },
    ),
    {},
  ],
  [
    'the delivery sends something when it comes last',
    race(
      {
        NOTE: [
          { guard: ({ context }) => context.went, actions: [note, tellPeer] },
          { actions: note },
        ],
        go: { actions: [go, emit({ type: 'said', what: 'gone' })] },
      },
      atTheEnd(({ told }) => told),
    ),
    {},
  ],
  [
    'a crash stores the difference and loses the last message',
    race(
      { NOTE: noteUnlessRestarted, go: { actions: [go, tellPeer] } },
      atTheEnd(({ noted, told }) => told || !noted),
    ),
    { 'restart:P1': 1 },
  ],
  [
    'only a crash follows the delivery',
    race(
      { NOTE: noteUnlessRestarted, go: { actions: go } },
      atTheEnd(({ noted, restarted }) => !(noted && restarted)),
    ),
    { 'restart:P1': 1 },
  ],
])('an invisible delivery is not put off if %s', async (_, algorithm, faults) => {
  for (const reduction of [false, ['macro-steps']]) {
    const { verdict } = await check(algorithm, { requests: [1, 1], faults, reduction });
    expect({ reduction, verdict }).toEqual({ reduction, verdict: 'violated' });
  }
});

test('replies wait until the last one is there, so Ricart-Agrawala 4 needs under 20,000 states', async () => {
  const { verdict, states } = await check(ricartAgrawala, { nodes: 4 });
  expect(verdict).toBe('holds');
  expect(states).toBeLessThan(20_000);
});
