/** With ignored events, `always` transitions and routes, the checker reaches exactly what a bare actor does. */
import fc from 'fast-check';
import { assign, createActor, createMachine } from 'xstate';
import { check, fromMachine } from 'quorate';

const NAMES = ['s0', 's1', 's2'];
const TYPES = ['A', 'B'];
const STEPS = 3;

const name = fc.constantFrom(...NAMES);
const sometimes = <T>(value: fc.Arbitrary<T>) => fc.option(value, { nil: undefined, freq: 2 });
const state = fc.record({
  on: fc.tuple(sometimes(name), sometimes(name)),
  watches: sometimes(fc.constantFrom(...TYPES)),
  isRoute: fc.boolean(),
});
const charts = fc.record({ states: fc.tuple(state, state, state), heard: fc.subarray(TYPES) });

function machineOf(states) {
  const stateOf = ({ on, watches, isRoute }, nth) => ({
    id: NAMES[nth],
    ...(isRoute && { route: {} }),
    on: Object.fromEntries(on.flatMap((target, n) => (target ? [[TYPES[n], target]] : []))),
    always: {
      guard: ({ context, event }) => event.type === watches && context.watcher !== nth,
      actions: assign({ watcher: nth }),
    },
    ...(!watches && { always: undefined }),
  });
  return createMachine({
    context: { watcher: -1 },
    initial: 's0',
    states: Object.fromEntries(states.map((each, nth) => [NAMES[nth], stateOf(each, nth)])),
  });
}

/** `last` is the latest event of the types that are heard, whether or not the machine has taken it. */
function reachedByXState(machine, events, heard): Set<string> {
  const reached = new Set<string>();
  for (let run = 0; run < events.length ** STEPS; run++) {
    const actor = createActor(machine).start();
    let last = '';
    for (let step = 0; step <= STEPS; step++) {
      const { value, context } = actor.getSnapshot();
      reached.add(`${value} ${context.watcher} ${last}`);
      const event = events[Math.floor(run / events.length ** step) % events.length];
      if (heard.includes(event.type)) last = event.type;
      actor.send(event);
    }
  }
  return reached;
}

test('the checker and a bare actor reach the same states, and a monitor hears the same events', async () => {
  const agrees = async ({ states, heard }): Promise<void> => {
    const machine = machineOf(states);
    const routes = NAMES.filter((_, nth) => states[nth].isRoute).map((id) => ({
      type: 'xstate.route',
      to: `#${id}`,
    }));
    const reached = new Set<string>();
    const note = ({ processes: [{ state, context }], monitors }) =>
      !!reached.add(`${state} ${context.watcher} ${monitors.last ?? ''}`);
    const algorithm = fromMachine(machine, {
      monitors:
        heard.length > 0
          ? {
              last: {
                initial: '',
                on: Object.fromEntries(heard.map((type) => [type, () => type])),
              },
            }
          : {},
      properties: [{ name: 'note', always: note }],
    });
    const types = TYPES.filter((type) => machine.events.includes(type));
    const events = [...types.map((type) => ({ type })), ...routes];
    fc.pre(events.length > 0 && heard.every((type) => types.includes(type)));
    await check(algorithm, { requests: STEPS, property: 'note' });
    expect(reached).toEqual(reachedByXState(machine, events, heard));
  };
  const numRuns = 30 * Number(process.env.MORE_RUNS ?? 1);
  await fc.assert(fc.asyncProperty(charts, agrees), { seed: 23, numRuns });
});
