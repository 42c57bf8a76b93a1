import { execFileSync } from 'node:child_process';

const linesOf = (example: string) =>
  execFileSync(process.execPath, [`examples/${example}.js`], { encoding: 'utf8' })
    .trim()
    .split('\n');

test('the counter of the example refuses the holder that was cut off', () => {
  expect(linesOf('fenced-counter')).toEqual([
    'a reads 0 and is cut off',
    'b writes 1',
    'c writes 2',
    "a's signal has aborted: true",
    "a's write of 1 is refused: the token has been overtaken",
    "a's request rejects with LockLostError",
    'a writes 3',
  ]);
});

test('the editors of the XState example take turns', () => {
  expect(linesOf('xstate-lock')).toEqual(['ann edits', 'ann saves', 'bob edits', 'bob saves']);
});
