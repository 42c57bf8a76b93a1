import { blocksOf } from '../../docs/manual.js';
import { open, save, serve } from './harness.js';

/** Saves the files that a page of the manual tells its reader to save. */
function saveExamples(page) {
  for (const { file, code } of blocksOf(page)) if (file && !file.includes('/')) save(file, code);
}

const light = (id) => `import { assign, createMachine } from 'xstate';
export default createMachine({
  id: '${id}',
  context: { id: 'none' },
  initial: 'off',
  states: {
    off: { on: { ON: { target: 'on', actions: assign({ id: ({ event }) => event.id ?? 'none' }) } } },
    on: { on: { OFF: 'off', BREAK: 'broken' }, after: { 900: 'off' } },
    broken: {},
  },
});`;

describe('a plain machine', () => {
  test.each([
    ['editor.ts', 'rejections-handled'],
    ['editor.check.ts', 'clean-means-saved'],
  ])("Find a bug opens the counterexample of the manual's %s", async (file, property) => {
    saveExamples('docs/your-own-machine.md');
    const { page, click, shows } = await open(await serve(file));
    await click('Find a bug');
    await shows('.notice.info', 'counterexample');
    await shows('.violation.reached', property);
    await shows('.chart-panel .state.active', 'editor');
    expect(await page.locator('.app').innerText()).not.toMatch(
      /\bP1\b|quorate\.|Network|Processes/,
    );
  });

  test('its events keep their order, and a payload can be edited', async () => {
    save('light.js', light('light'));
    const { page, shows, texts, type } = await open(await serve('light.js'));
    const types = async () =>
      (await texts('[aria-label=Events] code')).map((text) => /\w+/.exec(text)[0]);
    const before = [...new Set(await types())];
    expect(before).toEqual(['ON', 'OFF', 'BREAK']);
    await page
      .getByRole('button', { name: /^Edit ON/ })
      .first()
      .click();
    await type('Payload of ON', '{ id: ');
    await shows('.inputs-panel [role=alert]', 'JSON object');
    await type('Payload of ON', '{ "id": "<b>7</b>" }');
    await shows('.context ins', '"<b>7</b>"');
    await shows('[aria-label=Timers] button', 'after 900');
    expect([...new Set(await types())]).toEqual(before);
  });

  test('it keeps its chart when it is renamed, also beside a counterexample', async () => {
    save('renamed.js', light('light'));
    const { click, shows } = await open(await serve('renamed.js'));
    await click('Find a bug');
    await shows('.notice.info', 'counterexample');
    save('renamed.js', light('lamp'));
    await shows('.chart-panel .quorate-chart .name', 'lamp');
  });

  test('it is drawn even if it cannot run', async () => {
    save(
      'ticking.js',
      light('ticking').replace('900', 'someDelay').replace("initial: 'off'", "initial: 'on'"),
    );
    const { shows } = await open(await serve('ticking.js'));
    await shows('[role=alert]', 'someDelay');
    await shows('.quorate-chart .name', 'broken');
  });
});
