/** `run --inspect` in a real browser, with a stand-in for the hosted inspector on loopback. */
import { quorate, quorateJson, quorateServing, folderWith } from '../cli/quorate.js';
import { launchChromium, loopbackPage } from './chromium.js';
import { standInInspector } from './stand-in.js';

const standIn = await standInInspector();
const browser = await launchChromium();
const commands = [];

afterEach(() => Promise.all(commands.splice(0).map(({ stop }) => stop())));
afterAll(async () => {
  await browser.close();
  standIn.close();
});

async function watch(words, cwd?) {
  const command = await quorateServing(`run ${words} --inspector-url ${standIn.url} --no-open`, {
    cwd,
  });
  commands.push(command);
  const { page, problems } = await loopbackPage(browser);
  await page.goto(command.url);
  const says = (text) => page.getByRole('status').filter({ hasText: text }).waitFor();
  /** What the stand-in has, once that is the snapshots of so many steps. */
  const received = async (steps) => {
    const frame = page.frames()[1];
    const arrived = (n) =>
      globalThis.received?.filter((e) => e.type === '@xstate.snapshot').length >= n;
    await frame.waitForFunction(arrived, steps);
    return frame.evaluate(() => globalThis.received);
  };
  return { page, problems, says, received, command };
}

const ofType = (events, type) => events.filter((event) => event.type === `@xstate.${type}`);

test('every process arrives with its chart, and every message goes from process to process', async () => {
  const words = 'ricart-agrawala --nodes 5 --requests 20';
  const { steps, messages } = quorateJson(`run ${words}`);
  const { problems, says, received } = await watch(`${words} --pace 0`);
  await says('Verdict: holds');
  const events = await received(steps);
  const [, ...processes] = ofType(events, 'actor');
  expect(processes.map(({ name }) => name)).toEqual(['P1', 'P2', 'P3', 'P4', 'P5']);
  expect(Object.keys(JSON.parse(processes[0].definition).states)).toEqual([
    'idle',
    'wanting',
    'held',
  ]);
  const sent = ofType(events, 'event').filter(({ sourceId }) => sourceId);
  expect(sent).toHaveLength(messages.total);
  expect(
    sent.every(({ sourceId, event }) => sourceId === processes[event.from - 1].sessionId),
  ).toBe(true);
  expect(ofType(events, 'snapshot')).toHaveLength(steps);
  expect(problems).toEqual([]);
});

test('a viewer who comes after the end gets the whole run', async () => {
  const { page, says, received } = await watch('ricart-agrawala --pace 0');
  await says('The run is over');
  const first = await received(18);
  await page.reload();
  await says('The run is over');
  const story = (events) => events.map(({ type, event, snapshot }) => [type, event, snapshot]);
  expect(story(await received(18))).toEqual(story(first));
});

test('the run can be paused, stepped, played on and restarted', async () => {
  const { page, problems, says, received } = await watch('ricart-agrawala --pace 60000');
  await says('The processes have started');
  await page.getByRole('button', { name: 'Step' }).click();
  await says('Step 1, time 0. P1 stamps a request and asks everyone.');
  expect(ofType(await received(1), 'snapshot').map(({ snapshot }) => snapshot.value)).toEqual([
    'wanting',
  ]);
  await page.getByRole('button', { name: 'Restart' }).click();
  await says('The processes have started');
  expect(ofType(await received(0), 'snapshot')).toEqual([]);
  await page.getByRole('spinbutton').fill('1');
  await page.getByRole('button', { name: 'Play' }).click();
  await says('Verdict: holds');
  expect(ofType(await received(18), 'snapshot')).toHaveLength(18);
  expect(problems).toEqual([]);
});

test('a saved counterexample plays to its violation', async () => {
  const cwd = folderWith();
  quorate('check ricart-agrawala --nodes 2 --faults loss=1 --trace bug.json', { cwd });
  const { says, command } = await watch('bug.json --pace 0', cwd);
  await says('Verdict: violated: every-request-served');
  expect(await command.stop()).toBe(1);
});

test("a scenario's title stays text", async () => {
  const title = '<img src=x onerror=alert(1)> & </h1>';
  const cwd = folderWith({ 's.json': JSON.stringify({ algorithm: 'bully', title }) });
  const { page, problems, says } = await watch('s.json --pace 0', cwd);
  await says('The run is over');
  expect(await page.getByRole('heading').textContent()).toBe(title);
  expect(problems).toEqual([]);
});
