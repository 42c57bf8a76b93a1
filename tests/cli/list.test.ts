import { readdirSync, readFileSync } from 'node:fs';
import { readScenario } from 'quorate/formats';
import { catalogue, loadCatalogue } from 'quorate/machines';
import { quorate, quorateJson } from './quorate.js';

test('the list has every algorithm, with its family and its classification', () => {
  const list = quorateJson('list');
  expect(list.map(({ name }) => name)).toEqual(Object.keys(catalogue));
  expect(list.find(({ name }) => name === 'ricart-agrawala')).toMatchObject({
    family: 'mutex',
    traits: ['permission', 'static'],
    cost: '2(n−1)',
  });
});

test('each lesson says what breaks, and the command that shows it', async () => {
  const text = quorate('list').stdout.replace(/\s+/g, ' ');
  const lessons = (await loadCatalogue()).flatMap(({ lesson }) => lesson ?? []);
  expect(lessons.length).toBeGreaterThan(0);
  for (const { flaw, command } of lessons) expect(text).toContain(`LESSON: ${flaw} $ ${command}`);
});

test('the scenarios are listed as the reader reads them', () => {
  const expected = readdirSync('scenarios').map((file) => {
    const { algorithm, title } = readScenario(readFileSync(`scenarios/${file}`, 'utf8'), file);
    return { name: file.replace('.yaml', ''), algorithm, title };
  });
  expect(new Set(quorateJson('list scenarios'))).toEqual(new Set(expected));
});

test('one algorithm is listed with its options and its scenarios', () => {
  const { stdout } = quorate('list maekawa');
  expect(stdout).toMatch(/--option quorums=.*maekawa-resolved/s);
  expect(stdout).not.toContain('bully');
});

test('a misspelt family gets the fix', () => {
  expect(quorate('list mutx')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('"mutex"?'),
  });
});

test('every command has help, and the manual names each of its flags', () => {
  const manual = readFileSync('docs/command-line.md', 'utf8');
  const commands = quorate('')
    .stdout.split('Commands:')[1]
    .split('\n\n')[0]
    .match(/(?<=^ {2})\w+/gm);
  expect(commands).toEqual(expect.arrayContaining(['list', 'run']));
  for (const name of commands.filter((command) => command !== 'help')) {
    const { status, stdout } = quorate(['help', name]);
    expect([status, manual.includes(`quorate ${name}`)]).toEqual([0, true]);
    const flags = stdout.match(/(?<=^ {2}(-\w, )?)--[\w-]+/gm);
    expect(flags.filter((flag) => !manual.includes(flag))).toEqual([]);
  }
});

test('an algorithm is found by another of its names, and cites its paper', () => {
  expect(quorate('list dijkstra').stdout).toMatch(/k-state[^]*Self-stabilizing Systems[^]*1974/);
  expect(JSON.parse(quorate('run lcr --json').stdout).algorithm).toBe('chang-roberts');
});
