// Three algorithms under XState's own `createActor`, with none of Quorate's runtime.
//
//     node examples/bare-actors.js
import { setTimeout as sleep } from 'node:timers/promises';
import { bully, centralized, ricartAgrawala } from 'quorate/machines';
import { createActor, waitFor } from 'xstate';

/** All the wiring: what one actor emits as `send`, another gets as an event with `from`. */
function connect({ machine }, members) {
  const actors = new Map(
    members.map((id) => [id, createActor(machine, { input: { id, members } })]),
  );
  for (const [from, actor] of actors) {
    actor.on('send', ({ to, message }) => {
      queueMicrotask(() => actors.get(to)?.send({ ...message, from }));
    });
    actor.start().send({ type: 'ready' });
  }
  return actors;
}

for (const mutex of [centralized, ricartAgrawala]) {
  const turns = [...connect(mutex, [1, 2, 3])].map(async ([id, actor]) => {
    actor.send({ type: 'acquire' });
    await waitFor(actor, (snapshot) => snapshot.hasTag('held'));
    console.log(`${mutex.name}: P${id} enters`);
    await sleep(10);
    console.log(`${mutex.name}: P${id} leaves`);
    actor.send({ type: 'release' });
  });
  await Promise.all(turns);
}

const actors = connect(bully, [1, 2, 3]);
const p1 = actors.get(1);

async function reportLeader() {
  const { context } = await waitFor(p1, (snapshot) => snapshot.hasTag('follower'));
  console.log(`bully: P1 follows P${context.leader}`);
}

p1.send({ type: 'elect' });
await reportLeader();

await sleep(10);
actors.get(3).stop();
actors.delete(3);
console.log('bully: P3 crashes');
p1.send({ type: 'suspect', id: 3 });
await reportLeader();
