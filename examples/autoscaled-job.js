// A scheduled job on replicas that scale from 1 to 4 to 1. Only the leader runs it.
//
//     node examples/autoscaled-job.js
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { join } from 'quorate/cluster';
import { local } from 'quorate/local';

async function replica(id) {
  const node = await join({ id, transport: local('autoscaled-job') });
  node.whileLeader(async ({ term, signal }) => {
    while (!signal.aborted) {
      console.log(`${id} runs the job in term ${term}`);
      process.send(id);
      await sleep(300, undefined, { signal });
    }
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
    const leader = await nextRun();
    const child = replicas.get(leader);
    console.log(`${signal} to ${leader}`);
    replicas.delete(leader);
    child.kill(signal);
    await once(child, 'exit');
  }
}

await (process.argv[2] ? replica(process.argv[2]) : autoscaler());
