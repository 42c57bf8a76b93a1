/** The guards of `quorate lab`'s server. */
import { once } from 'node:events';
import { existsSync, rmSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { folderWith, quorate, quorateServing } from '../cli/quorate.js';

const cwd = folderWith({
  'run.yaml': 'algorithm: bully\n',
  'private.txt': 'not for the page',
  'mine.js': `import { writeFileSync } from 'node:fs'; writeFileSync('ran', '');`,
});
const command = await quorateServing('lab run.yaml --algorithm mine.js --no-open', { cwd });
const { port, hostname } = new URL(command.url);
afterAll(() => command.stop());

async function get(path, options = {}) {
  const sent = request({ host: '127.0.0.1', port, path, agent: false, ...options }).end();
  const [response] = await once(sent, 'response');
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
}

test('it serves the page on loopback, and no other site may frame it', async () => {
  const { status, headers, body } = await get('/');
  expect([hostname, status]).toEqual(['127.0.0.1', 200]);
  expect(headers['content-security-policy']).toBe("frame-ancestors 'none'");
  expect(body).toContain("default-src 'self'");
  expect(decodeURIComponent(body)).not.toContain(cwd);
});

test('it serves the given file, whatever the query names', async () => {
  expect((await get('/given/file?name=private.txt')).body).toBe('algorithm: bully\n');
});

test.each([
  '/private.txt',
  '/run.yaml',
  '/given/private.txt',
  '/given/file/../private.txt',
  '/../../package.json',
  '/assets/..%2f..%2fpackages%2findex.js',
  '/assets',
  '/%00',
  `/${cwd}/private.txt`,
])('%s is not found', async (path) => {
  expect((await get(path)).status).toBe(404);
});

describe.each(['/', '/given/file', '/given/algorithm.js', '/given/version'])('%s', (path) => {
  test.each([
    { host: `example.test:${port}` },
    { host: `localhost.example.test:${port}` },
    { origin: 'http://example.test' },
    { origin: 'http://127.0.0.1' },
    { origin: 'null' },
  ])('is refused with %j', async (headers) => {
    expect((await get(path, { headers })).status).toBe(403);
  });
});

test('it changes nothing, and never runs the algorithm itself', async () => {
  expect((await get('/given/file', { method: 'PUT' })).status).toBe(405);
  expect((await get('/given/algorithm.js')).body).toContain('writeFileSync');
  expect(existsSync(join(cwd, 'ran'))).toBe(false);
});

test('a file that has gone is reported to the page', async () => {
  rmSync(join(cwd, 'run.yaml'));
  const { headers, body } = await get('/given/file');
  expect([headers['quorate-error'], body]).toEqual(['1', expect.stringContaining('run.yaml')]);
});

test.each([
  ['lab missing.yaml', 'missing.yaml'],
  ['lab bully --algorithm mine.js', 'already an algorithm'],
  ['lab --pattern x', 'It is for a log'],
  [`lab --port ${port}`, 'in use'],
])('%s is refused', (words, message) => {
  const { status, stderr } = quorate(`${words} --no-open`, { cwd });
  expect([status, stderr]).toEqual([2, expect.stringContaining(message)]);
});
