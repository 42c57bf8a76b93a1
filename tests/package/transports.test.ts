/** One real run on each transport, with the packed package and only the clients that the manual names. */
import { execFile } from 'node:child_process';
import { copyFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { startNats, startPostgres, startRedis } from '../../bench/cluster/servers.js';
import { installedProject, type Project } from './project.js';

let project: Project;

beforeAll(() => {
  project = installedProject({ tools: ['ioredis', '@nats-io/transport-node', 'pg'] });
  copyFileSync(new URL('transport-run.js', import.meta.url), `${project.folder}/run.js`);
}, 600_000);
afterAll(() => project?.remove());

const servers = {
  redis: startRedis,
  nats: () => startNats('--jetstream', '--store_dir', `${project.folder}/store`),
  postgres: startPostgres,
};

// Side by side, since each broker is new and makes its group wait.
test.concurrent.each(['memory', 'broadcastChannel', 'local', ...Object.keys(servers)])(
  'two nodes share a lock on %s, and their process ends by itself',
  async (kind) => {
    const server = await servers[kind]?.();
    const options = { cwd: project.folder, timeout: 90_000 };
    const run = promisify(execFile)(process.execPath, ['run.js', kind, `${server?.port}`], options);
    expect(await run.finally(server?.stop)).toEqual({ stdout: '20\n', stderr: '' });
  },
  120_000,
);
