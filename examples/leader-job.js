// A scheduled job that only the leader of three processes performs. The leader is killed halfway.
//
//     nats-server --addr 127.0.0.1 &
//     node examples/leader-job.js [127.0.0.1:4222]
import { fork } from 'node:child_process';
import { on } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { connect } from '@nats-io/transport-node';
import { join } from 'quorate/cluster';
import { nats } from 'quorate/nats';

const [servers = '127.0.0.1:4222', id] = process.argv.slice(2);
const members = ['a', 'b', 'c'];

async function member() {
  const node = await join({ id, members, transport: nats(await connect({ servers }), 'jobs') });
  node.whileLeader(async ({ term, signal }) => {
    while (!signal.aborted) {
      console.log(`${id} runs the job in term ${term}`);
      process.send(id);
      await sleep(300, undefined, { signal });
    }
  });
}

async function demonstration() {
  const children = members.map((name) => fork(process.argv[1], [servers, name]));
  const threeRuns = async (child) => {
    let runs = 0;
    for await (const [name] of on(child, 'message')) if (++runs === 3) return name;
  };
  const reigns = new Map(members.map((name, nth) => [name, threeRuns(children[nth])]));
  const leader = await Promise.race(reigns.values());
  console.log(`killing ${leader}`);
  children[members.indexOf(leader)].kill('SIGKILL');
  reigns.delete(leader);
  await Promise.race(reigns.values());
  for (const child of children) child.kill();
}

await (id ? member() : demonstration());
