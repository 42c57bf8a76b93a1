import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ricartAgrawala } from 'quorate/machines';
import { chartMermaid, chartSvg, layoutChart } from 'quorate/render';
import { folderWith, quorate, quorateJson } from './quorate.js';

test('writes Mermaid by default, and XState JSON', () => {
  const stdout = chartMermaid(ricartAgrawala.machine);
  expect(quorate('chart ricart-agrawala')).toEqual({ status: 0, stdout, stderr: '' });
  const { states } = quorateJson('chart ricart-agrawala');
  expect(Object.keys(states)).toEqual(['idle', 'wanting', 'held']);
});

test("writes the library's SVG to a file of that extension", async () => {
  const cwd = folderWith();
  expect(quorate('chart ricart-agrawala -o chart.SVG', { cwd }).status).toBe(0);
  const svg = chartSvg(await layoutChart(ricartAgrawala.machine));
  expect(readFileSync(join(cwd, 'chart.SVG'), 'utf8')).toBe(svg);
});

test.each([
  ['ricart-agrawal -o old.svg', 'Did you mean "ricart-agrawala"?'],
  ['ricart-agrawala --format svgg -o old.svg', 'Did you mean "svg"?'],
  ['ricart-agrawala --json --format svg -o old.svg', 'ask for different things'],
  ['ricart-agrawala -o chart.png', '".png" names no format'],
])('chart %s is refused, and no file changes', (words, message) => {
  const cwd = folderWith({ 'old.svg': 'old' });
  const { status, stderr } = quorate(`chart ${words}`, { cwd });
  expect([status, stderr]).toEqual([2, expect.stringContaining(message)]);
  expect(readFileSync(join(cwd, 'old.svg'), 'utf8')).toBe('old');
});
