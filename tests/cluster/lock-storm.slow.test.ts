/** Many readers and writers on each node, while everything that can go wrong does. */
import { jest } from '@jest/globals';
import fc from 'fast-check';
import { join, LockLostError, memory, type ClusterNode, type Transport } from 'quorate/cluster';
import { Random } from 'quorate/core';
import { A_WHILE, LEASE, pass, sleep, useVirtualTime } from './harness.js';

useVirtualTime();

const fault = fc.record({
  kind: fc.constantFrom('partition', 'heal', 'heal', 'restart', 'rejoin', 'resign', 'resign'),
  id: fc.constantFrom(...'abc'),
  afterMs: fc.oneof(fc.nat(50), fc.nat(1200)),
});

/** A slow and lossy network that, like a broker, cannot tell that a node has died. */
function network(random: Random) {
  const inner = memory();
  const transportFor = (life: { isOver: boolean }): Transport => ({
    async connect(...args) {
      const connection = await inner.connect(...args);
      const { read, compareAndSet } = connection.register!;
      const slowly = async <T>(act: () => Promise<T>) => {
        await sleep(random.below(10));
        return life.isOver ? new Promise<T>(() => {}) : act();
      };
      return {
        send(to, frame) {
          if (random.below(50) > 0) void slowly(async () => connection.send(to, frame));
        },
        close: () => connection.close(),
        register: {
          read: () => slowly(read),
          compareAndSet: (expected, next) => slowly(() => compareAndSet(expected, next)),
        },
      };
    },
  });
  return { ...inner, transportFor };
}

interface Stay {
  name: string;
  shared: boolean;
  token: number;
  /** A rival has entered while it was inside. */
  overlapped: boolean;
}

test.each([
  ['a fixed', [...'abc']],
  ['an open', undefined],
])('in %s group, a request rejects if its callback had company, and all are served', (_, members) =>
  fc.assert(
    fc.asyncProperty(
      fc.nat(),
      fc.array(fault, { minLength: 5, maxLength: 8 }),
      async (seed, faults) => {
        jest.clearAllTimers();
        const random = new Random(seed);
        const { transportFor, partition, heal } = network(random);
        const lives: Record<string, { isOver: boolean; node?: ClusterNode }> = {};
        const inside = new Set<Stay>();
        const wrongs: string[] = [];
        const served = new Set<string>();

        async function visit({ id, locks }: ClusterNode) {
          const [name, shared] = [random.pick(['x', 'y']), random.below(2) === 0];
          const timeout = new AbortController();
          if (random.below(4) === 0) setTimeout(() => timeout.abort('too long'), random.below(100));
          const mode = shared ? 'shared' : 'exclusive';
          const stay = await locks.request(
            name,
            { mode, signal: timeout.signal },
            async ({ token }) => {
              const own = { name, shared, token, overlapped: false };
              for (const other of inside) {
                if (other.name !== name || (shared && other.shared)) continue;
                other.overlapped = true;
                if (other.token >= token) wrongs.push(`${id} has the lower token`);
              }
              inside.add(own);
              await sleep(random.below(150));
              inside.delete(own);
              return own;
            },
          );
          if (stay.overlapped) wrongs.push(`${id} was not told of a rival`);
          served.add(id);
        }

        async function work(node: ClusterNode) {
          while (node.status.state !== 'left') {
            await visit(node).catch((error) => {
              const isExpected = error instanceof LockLostError || /too long|has left/.test(error);
              if (!isExpected) wrongs.push(String(error));
            });
          }
        }

        async function start(id: string) {
          const life: (typeof lives)[string] = (lives[id] = { isOver: false });
          const transport = transportFor(life);
          life.node = await join({ id, members, transport, leaseMs: LEASE, onProblem() {} });
          for (let nth = 0; nth < 3; nth++) void work(life.node);
        }

        for (const id of 'abc') void start(id);
        await pass(LEASE);
        for (const { kind, id, afterMs } of faults) {
          await pass(afterMs);
          if (kind === 'partition') partition([id]);
          if (kind === 'heal') heal();
          if (kind === 'resign') lives[id].node!.resign();
          if (kind !== 'restart' && kind !== 'rejoin') continue;
          lives[id].isOver = kind === 'restart';
          void lives[id].node!.leave();
          // A killed process takes its callbacks with it, and these run on, so let them end.
          await pass(150);
          heal();
          void start(id);
          await pass(50);
        }
        heal();
        await pass(A_WHILE);
        served.clear();
        await pass(A_WHILE);
        expect([wrongs, served.size]).toEqual([[], 3]);
      },
    ),
    { seed: 1, numRuns: Number(process.env.RUNS ?? 5), endOnFailure: true },
  ),
);
