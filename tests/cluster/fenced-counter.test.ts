import { execFileSync } from 'node:child_process';

test('the counter of the example refuses the holder that was cut off', () => {
  const output = execFileSync(process.execPath, ['examples/fenced-counter.js'], {
    encoding: 'utf8',
  });
  expect(output.trim().split('\n')).toEqual([
    'a reads 0 and is cut off',
    'b writes 1',
    'c writes 2',
    "a's signal has aborted: true",
    "a's write of 1 is refused: the token has been overtaken",
    'a writes 3',
  ]);
});
