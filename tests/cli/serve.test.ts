/** The loopback server, through `run --inspect`. No page is opened, so nothing is framed. */
import { once } from 'node:events';
import { request } from 'node:http';
import { createInterface } from 'node:readline';
import { quorate, quorateServing } from './quorate.js';

const INSPECT = '--inspector-url http://127.0.0.1:1/ --no-open';
const command = await quorateServing(`run token-ring --until steps=3000 ${INSPECT} --json`);
const { port } = new URL(command.url);
afterAll(() => command.stop());

const get = async (path, options = {}) =>
  (
    await once(
      request({ host: '127.0.0.1', port, path, agent: false, ...options }).end(),
      'response',
    )
  )[0];

test.each([
  [200, '/', {}],
  [200, '/', { headers: { host: `localhost:${port}`, origin: `http://localhost:${port}` } }],
  [403, '/frames', { headers: { host: `example.test:${port}` } }],
  [403, '/frames', { headers: { origin: 'http://example.test' } }],
  [403, '/frames', { headers: { origin: 'null' } }],
  [405, '/', { method: 'POST' }],
  [404, '/../package.json', {}],
])('%i for %s with %j', async (status, path, options) => {
  expect((await get(path, options)).resume().statusCode).toBe(status);
});

test('each viewer gets every step, also after another has left halfway', async () => {
  (await get('/frames')).destroy();
  const captions = [];
  for await (const line of createInterface(await get('/frames')))
    captions.push(JSON.parse(line).caption);
  expect(captions).toHaveLength(JSON.parse(command.output.stdout).steps + 2);
  expect(captions.at(-2)).toMatch(/^Step 3000,/);
});

test('a port that is in use is reported', () => {
  const { status, stderr } = quorate(`run bully ${INSPECT} --port ${port}`);
  expect([status, stderr]).toEqual([
    2,
    expect.stringContaining(`cannot listen on ${port}: it is in use`),
  ]);
});

test('Ctrl-C ends it with the status of the run', async () => {
  expect(await command.stop()).toBe(0);
});
