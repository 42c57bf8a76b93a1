import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { folderWith, MAIN, quorate, quorateJson } from './quorate.js';

const GROWING = `
import { protocol } from 'quorate';
const machine = protocol()
  .define({ actions: { hit({ context, broadcast }) { context.hits++; broadcast({ type: 'BALL' }); } } })
  .createMachine({
    id: 'rally',
    context: () => ({ hits: 0 }),
    on: { go: { actions: 'hit' }, BALL: { actions: 'hit' } },
  });
export default { name: 'rally', family: { name: 'game', request: 'go' }, machine };
`;

describe('check', () => {
  test("counts the states of a user's file", () => {
    const result = quorateJson('check bench/models/ricart-agrawala.ts --nodes 3 --no-reduction');
    expect(result).toMatchObject({ verdict: 'holds', states: 2049 });
  });

  test('tells a counterexample as a story, and saves a trace that replays', () => {
    const cwd = folderWith();
    const { status, stdout } = quorate(
      'check lamport --nodes 2 --faults reorder --trace bug.json',
      { cwd },
    );
    expect(status).toBe(1);
    expect(stdout).toMatch(
      /shortest counterexample, of 4 steps[^]*REPLY[^]*P1 and P2 are inside together/,
    );
    expect(quorateJson('run bug.json', { cwd }).verdict).toBe('violated');
  });

  test('names the bound within which a verdict holds', () => {
    const cwd = folderWith({ 'rally.js': GROWING });
    const { status, stdout } = quorate('check rally.js --requests 1,0 --bound hits=4', { cwd });
    expect([status, stdout]).toEqual([0, expect.stringContaining('with hits ≤ 4')]);
  });

  test('exits 3 and names the growing field, even on a small heap', () => {
    const file = join(folderWith({ 'rally.js': GROWING }), 'rally.js');
    const words = ['--max-old-space-size=96', MAIN, 'check', file, '--requests', '1,0'];
    const { status, stdout } = spawnSync(process.execPath, words, { encoding: 'utf8' });
    expect([status, stdout]).toEqual([3, expect.stringMatching(/Incomplete[^]*context\.hits/)]);
  });

  test.each([
    'check ricart-agrawala --nodes 5 --requests 3',
    'sweep ricart-agrawala --runs 999999999',
  ])('%s shows progress, and stops cleanly on Ctrl-C', async (words) => {
    const child = spawn(process.execPath, [MAIN, ...words.split(' '), '--json']);
    let stdout = '';
    child.stdout.on('data', (text) => (stdout += text));
    expect(String((await once(child.stderr, 'data'))[0])).toMatch(/^[\d,]+ (states|runs) in \d+ s/);
    child.kill('SIGINT');
    expect((await once(child, 'close'))[0]).toBe(3);
    expect(JSON.parse(stdout)).toMatchObject({
      verdict: 'incomplete',
      stopped: { reason: 'interrupted' },
    });
  });
});

test('check visits the same states on one thread and on three', () => {
  const [alone, shared] = [1, 3].map((threads) =>
    quorateJson(`check maekawa --nodes 4 --threads ${threads}`),
  );
  expect(alone).toMatchObject({ verdict: 'holds', threads: 1 });
  expect(shared).toMatchObject({ verdict: 'holds', threads: 3, states: alone.states });
});

test('sweep gives the same result on one thread and on three', () => {
  const [alone, shared] = [1, 3].map((threads) => ({
    ...quorateJson(
      `sweep maekawa-published --nodes 8 --quorums grid --runs 800 --threads ${threads}`,
    ),
    seconds: 0,
  }));
  expect(alone).toMatchObject({ verdict: 'violated', runs: 800, violation: { kind: 'liveness' } });
  expect(shared).toEqual(alone);
});
