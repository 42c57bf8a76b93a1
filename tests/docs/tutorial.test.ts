import { folderWith, quorateJson } from '../cli/quorate.js';
import { blocksOf } from './manual.js';

const blocks = blocksOf('docs/tutorial.md');
const listing = (name: string) => blocks.find(({ file }) => file === name)!.code;

test('the tutorial’s mistake passes a run and fails the check', () => {
  const diff = blocks.find(({ language }) => language === 'diff')!.code;
  const [, removed] = /^-(.*\n)/m.exec(diff)!;
  expect(listing('raymond.ts')).toContain(removed);
  const cwd = folderWith({ 'raymond.ts': listing('raymond.ts').replace(removed, '') });
  expect(quorateJson('run raymond.ts', { cwd }).verdict).toBe('holds');
  expect(quorateJson('check raymond.ts --trace bug.json', { cwd }).violation).toMatchObject({
    property: 'every-request-served',
    explanation: 'P1 is wanting and waits for TOKEN from P3.',
  });
});

test('without FIFO, the tutorial’s bank loses 10', () => {
  const cwd = folderWith({ 'chandy-lamport.ts': listing('chandy-lamport.ts') });
  const { violation } = quorateJson('check chandy-lamport.ts --faults reorder', { cwd });
  expect(violation.explanation).toBe('The snapshot has 290, but the bank has 300.');
});
