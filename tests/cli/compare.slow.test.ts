import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { folderWith, quorate, quorateJson } from './quorate.js';

describe('quorate compare', () => {
  test('prints each measure beside its formula, and what a crash does', () => {
    const { status, stdout } = quorate('compare ricart-agrawala Maekawa-Basic --nodes 7');
    expect(status).toBe(0);
    expect(stdout).toMatch(/^ricart-agrawala +7 +12 +2\(n−1\) +2 +2 +12$/m);
    expect(stdout).toMatch(/^maekawa-basic +7 +stuck/m);
    expect(stdout).toMatch(/^ricart-agrawala +stuck 7\/7 +stuck$/m);
  });

  test.each([
    ['', 'mutex', 'token-ring'],
    ['election', 'election', 'bully'],
  ])('"%s" takes the whole family %s', (word, family, member) => {
    const rows = quorateJson(`compare ${word} --nodes 3 --load light`);
    expect(new Set(rows.map((row: { family: string }) => row.family))).toEqual(new Set([family]));
    expect(rows).toContainEqual(expect.objectContaining({ algorithm: member, outcome: 'holds' }));
  });

  test('gives the same rows on any number of threads', () => {
    const words = 'compare centralized raymond maekawa token-ring --nodes 5,13 --threads';
    const alone = quorateJson(`${words} 1`);
    expect(alone).toHaveLength(16);
    expect(quorateJson(`${words} 3`)).toEqual(alone);
  });

  test('takes a range of sizes and a serial network', () => {
    const rows = quorateJson('compare ricart-agrawala --nodes 2..4,9 --serial --load light');
    expect(rows).toMatchObject([2, 4, 6, 16].map((entryDelay) => ({ entryDelay })));
  });

  test.each([
    ['out.csv', /^algorithm,family,/],
    ['out.svg', /^<svg /],
  ])('writes %s', (file, start) => {
    const cwd = folderWith();
    expect(quorate(`compare lamport --nodes 2,3 -o ${file}`, { cwd }).status).toBe(0);
    expect(readFileSync(join(cwd, file), 'utf8')).toMatch(start);
  });

  test('tells a file apart from the catalogue algorithm of the same name', () => {
    const cwd = folderWith({ 'mine.ts': "export { lamport as default } from 'quorate/machines';" });
    const rows = quorateJson('compare lamport mine.ts --nodes 3 --load light', { cwd });
    expect(rows).toMatchObject(
      ['lamport', 'mine.ts'].map((algorithm) => ({ algorithm, messages: 6 })),
    );
  });
});

describe('quorate quorums', () => {
  test('prints the sets, and says whether they are ideal', () => {
    expect(quorate('quorums 13').stdout).toMatch(/^P1 +\{1, 2, 4, 10\}\n[^]*ideal[^]*9\s+messages/);
    expect(quorateJson('quorums 4 --quorums grid')).toMatchObject({
      quorums: [
        [1, 2, 3],
        [1, 2, 4],
        [1, 3, 4],
        [2, 3, 4],
      ],
      ideal: false,
    });
  });
});

test.each([
  ['compare mutx', 'Did you mean "mutex"?'],
  ['compare --nodes 5..3', '--nodes: expected sizes'],
  ['compare --nodes 1..1e9', '--nodes: expected sizes'],
  ['compare lamport --quorums grid', '--quorums: none of the algorithms'],
  ['quorums 0', '1 to 2,000 processes'],
  ['quorums seven', 'expected a count'],
  ['quorums 3 --quorums 1,2/2,3/3', 'P1 {1, 2} and P3 {3} do not meet'],
])('"%s" is refused', (command, reason) => {
  const { status, stdout, stderr } = quorate(command);
  expect([status, stdout]).toEqual([2, '']);
  expect(stderr).toContain(reason);
});
