/** A formatter or a database may reorder the keys of a trace. */
import { replay, simulate, type Scenario } from 'quorate';
import { readTrace, writeTrace } from 'quorate/formats';
import { loadAlgorithm } from 'quorate/machines';

const reversed = (text: string): string =>
  JSON.stringify(JSON.parse(text), (_, value) =>
    value?.constructor === Object ? Object.fromEntries(Object.entries(value).reverse()) : value,
  );

test.each<[string, Scenario]>([
  ['paxos', { faults: { loss: 1, restart: 1 } }],
  ['two-phase-commit', {}],
  ['maekawa', { sections: ['a', 'b'] }],
  ['vector-clock', {}],
  ['k-state', {}],
])('a trace of %s with its keys reversed is the same run', async (name, scenario) => {
  const algorithm = await loadAlgorithm(name);
  const { trace } = simulate(algorithm, scenario);
  const text = reversed(writeTrace(trace));
  expect(text).not.toContain('{"format"');
  for (const read of [readTrace(text, 'trace.json'), JSON.parse(text)]) {
    expect(read).toEqual(trace);
    expect(replay(algorithm, read).trace().steps).toEqual(trace.steps);
  }
});
