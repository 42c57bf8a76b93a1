// A scheduled job on replicas that scale from 1 to 4 to 1. It runs once in each period.
//
//     node examples/autoscaled-job.js
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'quorate/cluster';
import { local } from 'quorate/local';

async function replica(id) {
  const node = await join({ id, transport: local('autoscaled-job') });
  node.every('report', 300, ({ token }) => {
    console.log(`${id} runs the job with token ${token}`);
    process.send(id);
  });
  process.once('SIGTERM', () => node.leave().then(() => process.exit()));
}

async function autoscaler() {
  const replicas = new Map();
  const add = (id) => replicas.set(id, fork(process.argv[1], [id]));
  const nextRun = async () => {
    const [id] = await Promise.race([...replicas.values()].map((child) => once(child, 'message')));
    return id;
  };
  add('replica-1');
  await nextRun();
  console.log('scaling up to 4');
  for (const nth of [2, 3, 4]) add(`replica-${nth}`);
  for (const signal of ['SIGTERM', 'SIGKILL', 'SIGKILL', 'SIGTERM']) {
    const runner = await nextRun();
    const child = replicas.get(runner);
    console.log(`${signal} to ${runner}`);
    replicas.delete(runner);
    child.kill(signal);
    await once(child, 'exit');
  }
}

await (process.argv[2] ? replica(process.argv[2]) : autoscaler());
