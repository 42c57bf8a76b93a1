import { open, save, serve } from './harness.js';

const LOG = `ask
client {"client":1}
boot
server {"server":1}
serve
server {"client":1, "server":2}
`;

describe('exercises', () => {
  test('hide the timestamps of a diagram, and mark the answers', async () => {
    const { page, pick, click, shows, texts } = await open();
    await pick('mine.yaml', 'processes: {P1: [a, b], P2: [c, d]}\nmessages: [b -> d]');
    await click('Make it an exercise');
    await click('Vector');
    await shows('.about', 'its vector timestamp');
    expect(await texts('.stamp')).toEqual(['?', '?', '?', '?']);
    const answer = (name, text) => page.getByLabel(`Timestamp of ${name}`).fill(text);
    for (const given of Object.entries({ a: '1,0', b: '(2, 0)', c: '0 1', d: '0,2' })) {
      await answer(...given);
    }
    await click('Mark');
    await shows('.score', '3 of 4 right');
    await shows('.answers .wrong', 'entrywise maximum of c and b');
    await answer('d', '[2,2]');
    await click('Mark');
    await shows('.score', '4 of 4 right');
  });

  test('are the same for one seed, and have a solution', async () => {
    const [first, second] = [await open('exercise=lamport&seed=5'), await open('exercise=lamport')];
    const solutionOf = async ({ click, texts }) => {
      await click('Show the solution');
      return texts('.answers small');
    };
    const solution = await solutionOf(first);
    expect(await first.texts('.stamp')).not.toContain('?');
    expect(await solutionOf(second)).not.toEqual(solution);
    await second.type('Seed', '5');
    await second.shows('.stamp', '?');
    expect(await solutionOf(second)).toEqual(solution);
  });
});

describe('ShiViz logs', () => {
  test('show the causal graph, and answer happened-before', async () => {
    const { page, pick, shows, type } = await open();
    await pick('app.log', `${LOG}\na stray line\n`);
    await shows('.about', /Processes: 2\. Events: 3\. Messages: 1\..*1 line/);
    await page.locator('[data-event]', { hasText: 'ask' }).locator('.dot').click();
    await page.locator('[data-event]', { hasText: 'boot' }).locator('.dot').click();
    await shows('.relation', 'concurrent');
    await type('Event B', 'server:2');
    await shows('.relation', 'A happened before B');
  });

  test('are searched by a part of the text, in any case, and may have quoted clocks', async () => {
    const { page, pick, click, shows, count, press } = await open();
    const text = `${LOG}Serve again\nserver {"client":1, "server":3}\n`;
    await pick(
      'tla.log',
      text.replace(/{.*}/g, (clock) => JSON.stringify(clock)),
    );
    await page.getByRole('searchbox').fill('sERV');
    await shows('.event-search', '2 found');
    expect(await count('.drawing .found')).toBe(2);
    await press('Enter');
    await shows('.census', 'server:2');
    await click('Next match');
    await shows('.event-search', '2 of 2');
    await shows('.event-field', 'Serve again');
    await click('Previous match');
    await shows('.census', 'server:2');
  });

  test('are read with a pattern from the command or from the page', async () => {
    const pattern = String.raw`\[(?<host>\w+)\] (?<clock>{.*?}) (?<event>.*)`;
    const log = '[a] {"a":1} send\n[b] {"a":1,"b":1} receive\n';
    save('line.log', log);
    const { pick, shows, type } = await open(await serve('line.log', '--pattern', pattern));
    await shows('.about', 'Events: 2.');
    await pick('other.log', `${log}[b] {"a":1,"b":2} ${'x'.repeat(60)}\n`);
    await shows('.notice.error', 'other.log');
    await type('Pattern of a log', pattern);
    await shows('.about', 'Events: 3.');
    await type('Pattern of a log', '(?<event>(x+x+)+y)(?<host>a)(?<clock>b)');
    await shows('.notice.error', 'pattern');
  });

  test('have all of each line matched by a pattern in their first line', async () => {
    const { pick, shows } = await open();
    const head = String.raw`(?<host>\w+) (?<clock>{.*?}) (?<event>.*?)`;
    await pick('lazy.log', `${head}\n\na {"a":1} the whole text\n`);
    await shows('[data-event]', 'the whole text');
  });

  test('may have their pattern in the first line, and several executions', async () => {
    const { page, pick, shows } = await open();
    const head = String.raw`(?<event>.*)\n(?<host>\S*) (?<clock>{.*})`;
    const text = `${head}\n^=== (?<trace>.*) ===$\n=== one ===\n${LOG}=== two ===\nx\nc {"c":1}\n`;
    await pick('runs.log', text);
    await shows('.about', 'Events: 3.');
    await page.getByLabel('Execution').selectOption('Execution two');
    await shows('.about', 'Processes: 1. Events: 1.');
  });
});
