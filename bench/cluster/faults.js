/** What the soak does to its replicas. Each fault resolves once it is over. */
import { setTimeout as sleep } from 'node:timers/promises';

/** Ways to choose a victim. The holder is struck between its read and its write. */
function victimsOf({ counter, replicas, random }) {
  const now = (choose) => async (strike) => {
    const id = choose();
    await strike(id);
    return id;
  };
  return {
    holder: (strike) =>
      new Promise((resolve) => {
        counter.trap = (id) => {
          counter.trap = undefined;
          resolve(now(() => id)(strike));
        };
      }),
    leader: now(() => counter.leader),
    anyone: now(() => random.pick(replicas.ids)),
  };
}

/** What every deploy and every busy process does. None of it may cost a lock. */
export function politeFaults(world) {
  const { replicas, counter, random, leaseMs } = world;
  const { holder, leader } = victimsOf(world);
  // Up to 5 s on the default lease.
  const block = (id) => replicas.tell(id, 'block', { ms: random.below((5 * leaseMs) / 8) });
  return {
    'holder leaves': async () => replicas.start(await holder((id) => replicas.leave(id))),
    'leader leaves': async () => replicas.start(await leader((id) => replicas.leave(id))),
    'leader resigns under a holder': () => holder(() => replicas.tell(counter.leader, 'resign')),
    async 'rolling restart'() {
      for (const id of replicas.ids) {
        await replicas.leave(id);
        await replicas.served([replicas.start(id)]);
      }
    },
    'block holder': () => holder(block),
    'block leader': () => leader(block),
  };
}

export function harshFaults(world) {
  const { replicas, broker, random, leaseMs } = world;
  const victims = victimsOf(world);
  const signal = (name) => (id) => replicas.workers.get(id).kill(name);
  const faults = {};
  for (const [whom, choose] of Object.entries(victims)) {
    faults[`pause ${whom}`] = async () => {
      const id = await choose(signal('SIGSTOP'));
      await replicas.served(replicas.ids.filter((other) => other !== id));
      signal('SIGCONT')(id);
    };
    faults[`kill ${whom}`] = async () => {
      const id = await choose((id) => replicas.kill(id));
      await replicas.served();
      replicas.start(id);
    };
  }
  if (broker) {
    faults['restart broker'] = async () => {
      await broker.stop();
      await sleep(random.below(2 * leaseMs));
      await broker.start();
    };
  }
  if (broker?.killConnections) faults['kill connections'] = broker.killConnections;
  return Object.assign(faults, {
    async 'restart all'() {
      const { ids } = replicas;
      await Promise.all(ids.map((id) => replicas.kill(id)));
      for (const id of ids) replicas.start(id);
    },
    async 'restart leader at once'() {
      replicas.start(await victims.leader((id) => replicas.kill(id)));
    },
    async 'pause holder for about a lease'() {
      const id = await victims.holder(signal('SIGSTOP'));
      await sleep((2 * leaseMs) / 3 + random.below(leaseMs));
      signal('SIGCONT')(id);
    },
  });
}

/** The register loses data under a holder. None of this may lose an update, even without tokens. */
export function dataLossFaults(world) {
  const { replicas, data, random, leaseMs } = world;
  const { holder } = victimsOf(world);

  /** All replicas are paused, so only the register can tell a newcomer of them. */
  async function unseen(lose) {
    const paused = [...replicas.workers.values()];
    await holder(() => paused.forEach((worker) => worker.kill('SIGSTOP')));
    const pause = sleep((5 * leaseMs) / 8);
    await lose();
    replicas.start();
    await pause;
    for (const worker of paused) worker.kill('SIGCONT');
    await replicas.served();
    await replicas.leave(random.pick(replicas.ids));
  }

  return {
    'flush under a holder': () => holder(data.flush),
    'flush while all are paused': () => unseen(data.flush),
    async 'restore a copy in which nobody leads'() {
      const { ids } = replicas;
      await Promise.all(ids.map((id) => replicas.leave(id)));
      const restore = await data.backUp();
      await replicas.served(ids.map(() => replicas.start()));
      await unseen(restore);
    },
  };
}

/** An open group grows and shrinks between one and eight replicas. */
export function scalingFaults({ replicas, random }) {
  async function scale() {
    const size = 1 + random.below(8);
    while (replicas.ids.length < size) replicas.start();
    const leaving = [];
    while (replicas.ids.length > size) leaving.push(replicas.leave(random.pick(replicas.ids)));
    await Promise.all(leaving);
  }
  return { scale };
}
