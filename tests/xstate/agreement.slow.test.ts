/** A process with children does in every host exactly what a bare `createActor` does. */
import { jest } from '@jest/globals';
import fc from 'fast-check';
import { createActor, fromCallback, fromPromise } from 'xstate';
import { check, createSystem, fromMachine, fromStored, replay } from 'quorate';
import { deploy, memory } from 'quorate/cluster';
import { describeTree, machineOf, trees } from './random-trees.js';

// XState warns of each event that is sent to a child that has ended.
beforeAll(() => void jest.spyOn(console, 'warn').mockImplementation(() => {}));

/** Real promises and callbacks, each of which the test can answer by its token. */
function effects() {
  const answers = new Map();
  const promise = fromPromise(({ input: { token }, signal }) => {
    signal.onabort = () => answers.delete(token);
    return new Promise((resolve, reject) =>
      answers.set(token, (fails) => {
        answers.delete(token);
        return fails ? reject(new Error(token)) : resolve(token);
      }),
    );
  });
  const callback = fromCallback(({ input: { token }, sendBack }) => {
    answers.set(token, () => sendBack({ type: 'B', token }));
    return () => answers.delete(token);
  });
  return { answers, promise, callback };
}

/** The machine as an XState actor, whose clock and effects the test works by hand. */
function bare(tree) {
  const { answers, promise, callback } = effects();
  const timers = new Set();
  const world = { now: 0, answers, timers, outputs: [] };
  const clock = {
    setTimeout(fire, delay) {
      const timer = { fire, at: world.now + delay };
      return (timers.add(timer), timer);
    },
    clearTimeout: (timer) => timers.delete(timer),
  };
  const actor = createActor(machineOf(tree, { promise, callback }), {
    clock,
    input: { token: '' },
  });
  actor.subscribe({ error() {} });
  // A trace has the outputs of steps, and the start is none.
  actor.start().on('*', (event) => world.outputs.push(event));
  return Object.assign(world, { actor });
}

function runBareUntil(real, time) {
  for (;;) {
    const [timer] = [...real.timers].sort((a, b) => a.at - b.at);
    if (!timer || timer.at > time) break;
    real.timers.delete(timer);
    real.now = timer.at;
    timer.fire();
  }
  real.now = time;
}

const never = () => {
  throw new Error('A real effect has run.');
};

const simulated = (tree, properties = []) =>
  fromMachine(machineOf(tree, { promise: fromPromise(never), callback: fromCallback(never) }), {
    properties,
    input: { token: '' },
    events: [{ type: 'A' }, { type: 'B' }, { type: 'C' }],
    outcomes: {
      promise: { done: ({ token }) => [token], error: ({ token }) => [new Error(token)] },
      callback: { events: ({ token }) => [{ type: 'B', token }] },
    },
  });

const picks = fc.array(fc.nat(999), { minLength: 12, maxLength: 12 });
const seeded = (numRuns) => ({ seed: 15, numRuns: numRuns * Number(process.env.MORE_RUNS ?? 1) });

function tokenOf(move) {
  const { output, error, event } = fromStored(move.event) as Record<string, Record<string, string>>;
  return output ?? error?.message ?? event.token;
}

test('the simulator and a bare actor agree after every step', async () => {
  const seen = { steps: 0, outcomes: 0, timeouts: 0, failures: 0 };
  const agrees = async (tree, picks) => {
    const real = bare(tree);
    let snapshot;
    const dueAt = new Map();
    let armed = [];
    const note = (latest, timers, now) => {
      [snapshot, armed] = [latest, timers];
      for (const timer of timers) if (!dueAt.has(timer)) dueAt.set(timer, now + timer.delay);
    };
    const observers = [
      {
        started: (_, __, first, timers) => note(first, timers, 0),
        stepped: ({ time }, reaction, timers) => note(reaction.snapshot, timers, time),
      },
    ];
    const algorithm = simulated(tree);
    const system = createSystem(algorithm, { observers, requests: 0 });
    const runUntil = (time) => {
      runBareUntil(real, time);
      for (let at; (at = Math.min(...armed.map((timer) => dueAt.get(timer)))) <= time;) {
        system.take(
          system.moves().find(({ kind }) => kind === 'timeout'),
          at,
        );
        seen.timeouts++;
      }
    };
    for (const pick of picks) {
      const expected = real.actor.getSnapshot();
      expect(snapshot.status).toBe(expected.status);
      if (expected.status === 'error') return void seen.failures++;
      expect(describeTree(snapshot)).toEqual(describeTree(expected));
      expect(system.trace().steps.flatMap(({ outputs = [] }) => outputs)).toEqual(real.outputs);
      if (expected.status === 'done') break;
      const outcomes = system.moves().filter(({ kind }) => kind === 'host');
      expect(new Set(outcomes.map(tokenOf))).toEqual(new Set(real.answers.keys()));
      seen.steps++;
      if (pick % 5 === 3) {
        runUntil(real.now + 7);
      } else if (pick % 5 === 4 && outcomes.length > 0) {
        const move = outcomes[pick % outcomes.length];
        real.answers.get(tokenOf(move))('error' in move.event);
        await new Promise(setImmediate);
        system.take(move, real.now);
        seen.outcomes++;
      } else {
        const event = { type: 'ABC'[pick % 3] };
        real.actor.send(event);
        system.take({ kind: 'application', node: 1, event }, real.now);
      }
    }
    const trace = JSON.parse(JSON.stringify(system.trace()));
    expect(replay(algorithm, trace).trace().steps).toHaveLength(trace.steps.length);
  };
  await fc.assert(fc.asyncProperty(trees, picks, agrees), seeded(250));
  for (const count of Object.values(seen)) expect(count).toBeGreaterThan(20);
});

test('a deployed node and a bare actor agree, with real effects', async () => {
  jest.useFakeTimers({ doNotFake: ['queueMicrotask', 'nextTick'] });
  const agrees = async (tree, picks) => {
    const [real, live] = [bare(tree), effects()];
    if (real.actor.getSnapshot().status !== 'active') return;
    const { promise, callback } = live;
    const started = jest.fn();
    const machine = machineOf(tree, { promise, callback }).provide({ actions: { started } });
    const algorithm = fromMachine(machine, { input: { token: '' } });
    const node = await deploy(algorithm, {
      id: 'a',
      members: ['a'],
      transport: memory(),
      onProblem() {},
    });
    while (started.mock.calls.length === 0) await jest.advanceTimersByTimeAsync(1);
    try {
      for (const pick of picks) {
        await jest.advanceTimersByTimeAsync(0);
        const expected = real.actor.getSnapshot();
        if (expected.status === 'error') return expect(node.getSnapshot().status).toBe('error');
        expect(describeTree(node.getSnapshot())).toEqual(describeTree(expected));
        expect([...live.answers.keys()]).toEqual([...real.answers.keys()]);
        if (expected.status === 'done') break;
        const tokens = [...real.answers.keys()];
        if (pick % 5 === 3) {
          runBareUntil(real, real.now + 7);
          await jest.advanceTimersByTimeAsync(7);
        } else if (pick % 5 === 4 && tokens.length > 0) {
          for (const { answers } of [real, live])
            answers.get(tokens[pick % tokens.length])(pick % 4 === 0);
        } else {
          for (const actor of [real.actor, node]) actor.send({ type: 'ABC'[pick % 3] });
        }
      }
    } finally {
      await Promise.all([node.stop(), jest.advanceTimersByTimeAsync(10)]);
    }
    expect([live.answers.size, started.mock.calls.length]).toEqual([0, 1]);
  };
  await fc
    .assert(fc.asyncProperty(trees, picks, agrees), seeded(100))
    .finally(() => jest.useRealTimers());
});

test('the checker visits every state that a run does', async () => {
  let compared = 0;
  const covers = async (tree) => {
    const visited = new Set();
    const textOf = ({ state, ...view }) => JSON.stringify(describeTree({ value: state, ...view }));
    const note = {
      name: 'note',
      always: ({ processes }) => Boolean(visited.add(textOf(processes[0]))),
    };
    const algorithm = simulated(tree, [note]);
    const scenario = { requests: 2, property: 'note' };
    const { stopped } = await check(algorithm, { ...scenario, limits: { states: 150 } });
    if (stopped?.reason === 'states') return;
    compared++;
    const { size } = visited;
    for (let seed = 0; seed < 5; seed++) createSystem(algorithm, { ...scenario, seed }).run();
    expect(visited.size).toBe(size);
  };
  await fc.assert(fc.asyncProperty(trees, covers), seeded(40));
  expect(compared).toBeGreaterThan(10);
}, 600_000);
