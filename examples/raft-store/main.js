// A key-value store of three processes on Raft over NATS. Its servers are killed and restarted
// while four clients use it, and then the clients' history is checked for linearizability.
//
//     nats-server --addr 127.0.0.1 &
//     node examples/raft-store/main.js [127.0.0.1:4222]
import { fork } from 'node:child_process';
import { randomInt, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { connect, RequestError, TimeoutError } from '@nats-io/transport-node';
import { checkHistory, keyValueModel } from 'quorate';

const [servers = '127.0.0.1:4222'] = process.argv.slice(2);
const connection = await connect({ servers });
const folder = await mkdtemp(join(tmpdir(), 'raft-store-'));
const subject = `store.${randomUUID()}`;
const members = ['a', 'b', 'c'];
const keys = ['x', 'y', 'z'];

const children = new Map();
let leader = { term: 0 };

function start(id) {
  const settings = JSON.stringify({ servers, subject, folder, id, members });
  const child = fork(new URL('server.js', import.meta.url), [settings]);
  child.on('message', ({ term }) => {
    console.log(`${id} leads term ${term}`);
    if (term > leader.term) leader = { id, term };
  });
  children.set(id, { child, exited: once(child, 'exit') });
}

function kill(id) {
  const { child, exited } = children.get(id);
  child.kill('SIGKILL');
  return exited;
}

/** Calls and returns, in the order in which this process saw them. */
const history = [];
let answered = 0;
let running = true;

async function client(node) {
  for (let nth = 1; running; nth++) {
    const key = keys[randomInt(keys.length)];
    const call = randomInt(2)
      ? { type: 'get', key }
      : { type: 'put', key, value: `${node}.${nth}` };
    const event = { ...call, node };
    history.push(event);
    try {
      const to = `${subject}.client.${members[randomInt(members.length)]}`;
      const answer = await connection.request(to, JSON.stringify(call), { timeout: 3000 });
      history.push({ type: 'return', node, value: answer.json() });
      answered++;
    } catch (error) {
      // A call that timed out stays in the history, since it may take effect at any later moment.
      if (error instanceof TimeoutError) continue;
      if (!(error instanceof RequestError && error.isNoResponders())) throw error;
      history.splice(history.lastIndexOf(event), 1);
      await sleep(20);
    }
  }
}

async function moreAnswers(count) {
  const [wanted, deadline] = [answered + count, Date.now() + 30_000];
  while (answered < wanted) {
    if (Date.now() > deadline) throw new Error('The store has stopped answering.');
    await sleep(10);
  }
}

members.forEach(start);
const clients = Promise.all([1, 2, 3, 4].map(client));
try {
  for (let round = 0; round < 2; round++) {
    await moreAnswers(100);
    const { id } = leader;
    console.log(`killing the leader, ${id}`);
    await kill(id);
    await moreAnswers(100);
    start(id);
  }
  await moreAnswers(100);
  console.log('killing all three');
  await Promise.all(members.map(kill));
  members.forEach(start);
  await moreAnswers(100);
} finally {
  running = false;
  await clients;
  await Promise.all(members.map(kill));
  await Promise.all([connection.close(), rm(folder, { recursive: true })]);
}

const { verdict, explanation } = checkHistory(keyValueModel(), history);
console.log(`${answered} calls returned, and ${history.length - 2 * answered} never did.`);
console.log(verdict === 'holds' ? 'The history is linearizable.' : explanation);
process.exitCode = verdict === 'holds' ? 0 : 1;
