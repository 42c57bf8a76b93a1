/** A process with children does in the simulator exactly what a bare `createActor` does. */
import { jest } from '@jest/globals';
import fc from 'fast-check';
import { createActor, fromCallback, fromPromise } from 'xstate';
import { createSystem, fromMachine, replay } from 'quorate';
import { describeTree, machineOf, trees } from './random-trees.js';

// XState warns of each event that is sent to a child that has ended.
beforeAll(() => void jest.spyOn(console, 'warn').mockImplementation(() => {}));

/** The machine as an XState actor, whose clock and effects the test works by hand. */
function bare(tree) {
  const answers = new Map();
  const timers = new Set();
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

const never = () => {
  throw new Error('A real effect has run.');
};

const simulated = (tree) =>
  fromMachine(machineOf(tree, { promise: fromPromise(never), callback: fromCallback(never) }), {
    input: { token: '' },
    events: [{ type: 'A' }, { type: 'B' }, { type: 'C' }],
    outcomes: {
      promise: { done: ({ token }) => [token], error: ({ token }) => [new Error(token)] },
      callback: { events: ({ token }) => [{ type: 'B', token }] },
    },
  });

const tokenOf = ({ event }) => event.output ?? event.error?.message ?? event.event.token;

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
      for (;;) {
        const [timer] = [...real.timers].sort((a, b) => a.at - b.at);
        if (!timer || timer.at > time) break;
        real.timers.delete(timer);
        real.now = timer.at;
        timer.fire();
      }
      real.now = time;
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
  const picks = fc.array(fc.nat(999), { minLength: 12, maxLength: 12 });
  await fc.assert(fc.asyncProperty(trees, picks, agrees), {
    seed: Number(process.env.SEED ?? 15),
    numRuns: Number(process.env.RUNS ?? 300),
  });
  for (const count of Object.values(seen)) expect(count).toBeGreaterThan(20);
});
