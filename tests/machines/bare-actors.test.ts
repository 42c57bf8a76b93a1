import { execFileSync } from 'node:child_process';

test('the example runs two mutexes and an election under bare XState actors', () => {
  const output = execFileSync(process.execPath, ['examples/bare-actors.js'], { encoding: 'utf8' });
  const turns = (name: string) =>
    [1, 2, 3].flatMap((id) => [`${name}: P${id} enters`, `${name}: P${id} leaves`]);
  expect(output.trim().split('\n')).toEqual([
    ...turns('centralized'),
    ...turns('ricart-agrawala'),
    'bully: P1 follows P3',
    'bully: P3 crashes',
    'bully: P1 follows P2',
  ]);
});
