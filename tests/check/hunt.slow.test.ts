import { check, replay, sweep } from 'quorate';
import { abdNoWriteBack, paxosForgetful, ricartAgrawala } from 'quorate/machines';
import outbox from '../../examples/outbox/outbox.js';

describe.each([
  ['agreement', paxosForgetful, { faults: { restart: 1 } }],
  ['agreement', paxosForgetful, { nodes: { acceptor: 5 }, faults: { restart: 2 } }],
  ['linearizable', abdNoWriteBack, { nodes: { client: 3, replica: 5 }, requests: 2 }],
  ['mutual-exclusion', ricartAgrawala, { nodes: 5, requests: 2, faults: { duplicate: 1 } }],
])('a deep violation of %s', (property, algorithm, scenario) => {
  test('is found by a sweep on default settings, and by its seed alone', async () => {
    const { violation, trace, seed } = await sweep(algorithm, scenario);
    expect(violation?.property).toBe(property);
    expect(replay(algorithm, trace!).result().verdict).toBe('violated');
    expect((await sweep(algorithm, { ...scenario, seed, runs: 1 })).trace).toEqual(trace);
  }, 120_000);
});

test('a check that the hunt decides returns without a proof', async () => {
  const result = await check(abdNoWriteBack, { nodes: { client: 3, replica: 5 }, requests: 2 });
  expect(result).toMatchObject({ verdict: 'violated', shortest: false });
  expect(result.stopped).toBeUndefined();
}, 120_000);

test('the hulls of zones prove an endless protocol with far fewer states', async () => {
  const options = { nodes: { client: 2 }, delay: 10, faults: { loss: 1 } };
  const [hulls, exact] = [
    await check(outbox, { ...options, reduction: ['layers', 'zone-inclusion', 'zone-hull'] }),
    await check(outbox, { ...options, reduction: ['layers', 'zone-inclusion'] }),
  ];
  expect([hulls.verdict, exact.verdict]).toEqual(['holds', 'holds']);
  expect(hulls.states).toBeLessThan(exact.states / 3);
}, 120_000);
