/** The lab's main flows in Firefox. Playwright drives only a build of its own, so this uses Puppeteer. */
import { existsSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import puppeteer from 'puppeteer-core';
import { folderWith, quorateServing } from '../cli/quorate.js';

const folders = (process.env.PATH ?? '').split(delimiter);
const onPath = ['firefox-esr', 'firefox'].flatMap((name) =>
  folders.map((each) => join(each, name)),
);
const executablePath = process.env.FIREFOX ?? onPath.find((path) => existsSync(path));
if (!executablePath) throw new Error('Install firefox-esr, or set FIREFOX to its path.');

const cwd = folderWith({ 'mine.ts': `export { bully as default } from 'quorate/machines';` });
const server = await quorateServing('lab mine.ts --no-open', { cwd });
const defaultViewport = { width: 1366, height: 650 };
const browser = await puppeteer.launch({ browser: 'firefox', executablePath, defaultViewport });
const page = await browser.newPage();
const problems = [];
page.on('pageerror', (error) => problems.push(String(error)));

afterEach(() => expect(problems.splice(0)).toEqual([]));
afterAll(async () => {
  await browser.close();
  await server.stop();
});

/** Waits for a part that has the text, and gives it. */
const find = (selector, text = '') =>
  page.waitForFunction(
    (selector, text) =>
      [...document.querySelectorAll(selector)].find((part) =>
        (part.ariaLabel ?? part.textContent).includes(text),
      ),
    { polling: 50 },
    selector,
    text,
  );
const click = async (name) => (await find('button', name)).click();

test('a run is stepped, steered, reloaded and checked', async () => {
  await page.goto(`${server.url}#algorithm=maekawa-basic`);
  await find('[data-node]');
  await page.keyboard.press('ArrowRight');
  await find('.state.active', 'wanting');
  await click('Crash');
  await page.waitForFunction(() => location.hash.includes('data='), { polling: 50 });
  await page.reload();
  await find('.process.crashed');
  expect(await page.$$('.branches option')).toHaveLength(2);
  await click('Find a bug');
  await find('.violation.reached', "'s vote");
  await click('Exercise');
  await click('Show the solution');
  await find('.answers small', 'add 1');
}, 120_000);

test("a user's file is run, and its mistake is located", async () => {
  await page.goto(`${server.url}#algorithm=bully`);
  await find('.outcome.holds');
  writeFileSync(join(cwd, 'mine.ts'), `\nthrow new Error('not today');`);
  const notice = await find('.notice');
  expect(await notice.evaluate(({ textContent }) => textContent)).toContain('mine.ts:2: not today');
}, 120_000);
