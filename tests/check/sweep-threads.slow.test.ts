import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { sweep } from 'quorate';
import { maekawa } from 'quorate/machines';

/** Threads load the built package, so these sweeps run in a process that has loaded it too. */
async function evaluate(code) {
  const script = `
    import { sweep } from 'quorate';
    import * as machines from 'quorate/machines';
    import { own, telltale } from './tests/check/threaded.mjs';
    const module = 'tests/check/threaded.mjs';
    let started = 0;
    process.on('worker', () => started++);
    const outcome = (result) => result.then(
      ({ seconds, ...rest }) => ({ ...rest, started }),
      ({ message }) => ({ message }),
    );
    console.log(JSON.stringify(await (${code})));`;
  const words = ['--input-type=module', '-e', script];
  return JSON.parse((await promisify(execFile)(process.execPath, words)).stdout);
}

test.each([
  ['a catalogue algorithm', 'machines.maekawa', 'nodes: 13, runs: 150', 'holds'],
  ['a module', 'own', `nodes: 13, runs: 150, module`, 'holds'],
])('threads leave the result for %s as it is', async (_, algorithm, options, verdict) => {
  const [alone, shared] = await evaluate(
    `[await outcome(sweep(${algorithm}, { ${options}, threads: 1 })),
      await outcome(sweep(${algorithm}, { ${options}, threads: 3 }))]`,
  );
  expect(alone).toMatchObject({ verdict, started: 0 });
  expect({ ...shared, started: 0 }).toEqual(alone);
});

test('a catalogue algorithm gets threads, and a changed copy of it does not', async () => {
  const brief = (algorithm) =>
    `await outcome(sweep(${algorithm}, { runs: 1e9, threads: 3, signal: AbortSignal.timeout(1500) }))`;
  const [copy, original] = await evaluate(
    `[${brief('{ ...machines.maekawa }')}, ${brief('machines.maekawa')}]`,
  );
  expect([copy.started, original.started]).toEqual([0, 2]);
});

test('other threads do run seeds, and their errors reach the caller', async () => {
  const { message } = await evaluate(`outcome(sweep(telltale, { runs: 1e9, threads: 2, module }))`);
  expect(message).toContain('judged by a helper');
});

test('a module that is missing, or exports another object, is refused', async () => {
  const [other, missing] = await evaluate(
    `[await outcome(sweep({ ...own }, { module })), await outcome(sweep(own, { module: 'no.js' }))]`,
  );
  expect(other.message).toContain('does not export the object that was given');
  expect(missing.message).toMatch(/^module: threads cannot use no\.js: Cannot find/);
});

test.each([0, 1.5, 257])('%p threads are refused', async (threads) => {
  await expect(sweep(maekawa, { threads })).rejects.toThrow('threads: expected a whole number');
});
