import { check, replay, simulate, sweep } from 'quorate';
import { bully, lamport, maekawa, maekawaPublished, ricartAgrawala } from 'quorate/machines';
import { plainToy } from '../core/toy.js';

const grid = { nodes: 8, options: { quorums: 'grid' } };

test('finds the deadlock of the published Maekawa on 8 processes, and shrinks it', async () => {
  const { violation, trace, seed, scenario } = await sweep(maekawaPublished, {
    ...grid,
    runs: 100,
  });
  const unshrunk = simulate(maekawaPublished, { ...scenario, seed });
  expect([violation!.kind, unshrunk.verdict]).toEqual(['liveness', 'violated']);
  expect(trace!.steps.length).toBeLessThan(unshrunk.steps / 2);
  expect(trace!.scenario.requests.filter(Boolean)).toEqual([1, 1, 1]);
  expect(replay(maekawaPublished, trace!).result().verdict).toBe('violated');
});

test('passes the repaired Maekawa', async () => {
  expect(await sweep(maekawa, { ...grid, runs: 200 })).toMatchObject({
    verdict: 'holds',
    runs: 200,
  });
});

test('makes the very runs that the live system makes', async () => {
  const scenario = {
    nodes: 4,
    jitter: 5,
    faults: { crash: 1, duplicate: 1 },
    property: 'one-leader',
  };
  // A sweep skews its timing and lets a crash cut a step short. A single run does so only when asked.
  const live = Array.from(
    { length: 50 },
    (_, index) =>
      simulate(bully, { ...scenario, partialSends: true, skew: true, seed: 7 + index }).steps,
  );
  const { steps } = await sweep(bully, { ...scenario, seed: 7, runs: 50 });
  expect(steps).toBe(live.reduce((a, b) => a + b));
});

test('shrinks away the faults that a failure does not need', async () => {
  const faults = { loss: 1, pause: 2, duplicate: 2 };
  const { violation } = await sweep(ricartAgrawala, {
    nodes: 3,
    requests: 3,
    faults,
    property: 'every-request-served',
  });
  const shortest = await check(ricartAgrawala, { requests: [1, 0, 0], faults: { loss: 1 } });
  expect(violation!.steps.filter(({ kind }) => kind in faults)).toMatchObject([{ kind: 'loss' }]);
  expect(violation!.steps).toHaveLength(shortest.violation!.steps.length);
});

test('puts a safety violation before a deadlock', async () => {
  const { violation } = await sweep(lamport, { nodes: 2, requests: 2, faults: { loss: 1 } });
  expect(violation!.property).toBe('mutual-exclusion');
});

test('has no verdict if runs do not end, or if it is stopped', async () => {
  const restless = plainToy({
    initial: 'a',
    states: { a: { after: { 1: 'b' } }, b: { after: { 1: 'a' } } },
  });
  expect((await sweep(restless, { nodes: 1 })).stopped!.reason).toBe('undecided');
  const controller = new AbortController();
  const options = { signal: controller.signal, onProgress: () => controller.abort() };
  expect(await sweep(ricartAgrawala, options)).toMatchObject({ verdict: 'incomplete', runs: 1 });
});

test('does not pass a system that does nothing', async () => {
  const { verdict, stopped } = await sweep(ricartAgrawala, { requests: 0, runs: 3 });
  expect([verdict, stopped?.explanation]).toEqual([
    'incomplete',
    expect.stringContaining('someone-enters'),
  ]);
});
