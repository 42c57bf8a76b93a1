/** Charts with draws, host events, timer ids, fractional delays, history, and parallel and final states. */
import fc from 'fast-check';
import { assign, cancel, createMachine, emit, raise } from 'xstate';

/** A chart stops reacting after so many events, so that every run ends. */
const EVENTS_MAX = 9;

const delay = fc.constantFrom(0.25, 0.5, 0.75, 1.25, 2, 3.5, 4.75);
const type = fc.constantFrom('x', 'y');
const id = fc.constantFrom('x', 'timer');

const action = fc.oneof(
  {
    weight: 4,
    arbitrary: fc.record({ raise: type, delay, id: fc.option(id, { nil: undefined, freq: 3 }) }),
  },
  { weight: 2, arbitrary: fc.record({ cancel: id }) },
  { weight: 2, arbitrary: fc.record({ draw: fc.constantFrom('a', 'b') }) },
  { weight: 1, arbitrary: fc.record({ raise: type }) },
  { weight: 1, arbitrary: fc.record({ selfSend: type }) },
);
const TARGETS = ['#one', '#two', '#inner', '#history', '#away', '#ended', '#side'];
const rule = fc.record({
  actions: fc.array(action, { maxLength: 3 }),
  target: fc.option(fc.constantFrom(...TARGETS), { nil: undefined, freq: 2 }),
  reenter: fc.boolean(),
});
const state = fc.record({
  on: fc.dictionary(fc.constantFrom('x', 'y', 'drawn'), rule),
  after: fc.option(fc.record({ delay, rule }), { freq: 2 }),
});

export const charts = fc.record({
  ready: fc.array(action, { minLength: 2, maxLength: 4 }),
  suspect: fc.array(action, { maxLength: 2 }),
  states: fc.array(state, { minLength: 6, maxLength: 6 }),
  history: fc.constantFrom('shallow', 'deep'),
});

function toAction(spec) {
  if (spec.cancel) return cancel(spec.cancel);
  if (spec.draw) return emit({ type: 'draw', name: spec.draw, below: 1 });
  if (spec.selfSend)
    return spec.selfSend === 'x'
      ? ({ self }) => self.send({ type: 'x' })
      : ({ self }) => self.send({ type: 'y' });
  return raise({ type: spec.raise }, { delay: spec.delay, id: spec.id });
}

export function machineOf({ ready, suspect, states, history }) {
  const transition = (name, { actions, ...rest }) => ({
    ...rest,
    guard: ({ context }) => context.log.split(' ').length <= EVENTS_MAX,
    actions: [
      assign({
        log: ({ context, event }) =>
          `${context.log}${name}:${event.name ?? event.type.split('.')[1] ?? event.type} `,
      }),
      ...actions.map(toAction),
    ],
  });
  const [one, two, inner, away, side, aside] = ['one', 'two', 'inner', 'away', 'side', 'aside'].map(
    (name, nth) => {
      const { on, after } = states[nth];
      return {
        id: name,
        on: Object.fromEntries(
          Object.entries(on).map(([event, each]) => [event, transition(name, each)]),
        ),
        after: after ? { [after.delay]: transition(name, after.rule) } : {},
      };
    },
  );
  const note = (actions = []) => transition('root', { actions });
  return createMachine({
    context: { log: '' },
    initial: 'running',
    on: { ready: note(ready), suspect: note(suspect), x: note(), y: note(), drawn: note() },
    states: {
      running: {
        type: 'parallel',
        states: {
          main: {
            initial: 'one',
            states: {
              one,
              two: { ...two, initial: 'outer', states: { outer: {}, inner } },
              history: { id: 'history', type: 'history', history },
            },
          },
          other: { initial: 'aside', states: { aside, side } },
        },
      },
      away,
      ended: { id: 'ended', type: 'final' },
    },
  });
}
