import { setTimeout as sleep } from 'node:timers/promises';
import { join, type Connection, type Transport } from 'quorate/cluster';
import { isRising } from './harness.js';

export async function until(condition: () => unknown) {
  while (!condition()) await sleep(5);
}

const AWKWARD_IDS = [
  '',
  '_',
  'a',
  'A',
  'a.b',
  'a_002eb',
  '*',
  '>',
  'a b\r\nPUB x 0',
  'é',
  '節点',
  '\ud800',
];

/** Leaves the record of a group that has run before, so that its nodes need not wait at first. */
export async function used(transport: Transport) {
  const record = { term: 1, round: 2, holder: 0, highest: 1, roster: [], reluctant: false };
  const connection = await transport.connect('used', { receive() {}, fail() {} });
  await connection.register!.compareAndSet(undefined, JSON.stringify({ record }));
  await connection.close();
  return transport;
}

/**
 * What every transport must do. `create` gives a transport on a network of its own. One that is no
 * `broker` must know that a group is new.
 */
export function describeTransport(
  name: string,
  create: () => Transport,
  { watches = false, broker = false } = {},
) {
  const createOpen = async () => (broker ? used(create()) : create());

  describe(`${name} as a transport`, () => {
    const opened: Connection[] = [];
    afterEach(() => Promise.all(opened.splice(0).map((connection) => connection.close())));

    async function station(transport: Transport, id: string) {
      const frames: unknown[] = [];
      const inbox = {
        receive: (frame: unknown) => frames.push(frame),
        fail: (e: unknown) => frames.push(e),
      };
      const connection = await transport.connect(id, inbox);
      opened.push(connection);
      return { frames, connection, send: connection.send };
    }

    test('carries frames to the addressee alone, and never within send', async () => {
      const transport = create();
      const [a, b, c] = await Promise.all([...'abc'].map((id) => station(transport, id)));
      const frames = Array.from({ length: 500 }, (_, nth) => `frame ${nth}`);
      for (const frame of frames) a.send('b', frame);
      a.send('nobody', 'lost');
      a.send('c', 'last');
      expect(b.frames).toEqual([]);
      await until(() => c.frames.length > 0 && b.frames.length >= frames.length);
      expect([a.frames, b.frames, c.frames]).toEqual([[], frames, ['last']]);
    });

    test('keeps ids of any text apart', async () => {
      const transport = create();
      const sender = await station(transport, 'sender');
      const stations = await Promise.all(AWKWARD_IDS.map((id) => station(transport, id)));
      AWKWARD_IDS.forEach((id, nth) => sender.send(id, `to ${nth}`));
      await until(() => stations.every(({ frames }) => frames.length > 0));
      expect(stations.map(({ frames }) => frames)).toEqual(AWKWARD_IDS.map((_, n) => [`to ${n}`]));
    });

    test('carries the longest frame, in any script', async () => {
      const transport = create();
      const [a, b] = [await station(transport, 'a'), await station(transport, 'b')];
      const frame = '節'.repeat(256 * 1024);
      a.send('b', frame);
      await until(() => b.frames.length > 0);
      expect(b.frames[0] === frame).toBe(true);
    });

    test('reaches every connection with the id of the sender', async () => {
      const transport = create();
      const [first, second] = [await station(transport, 'a'), await station(transport, 'a')];
      first.send('a', 'who else is a?');
      await until(() => first.frames.length > 0 && second.frames.length > 0);
      expect([first.frames, second.frames]).toEqual([['who else is a?'], ['who else is a?']]);
    });

    test('sends what came before close, and receives nothing after it', async () => {
      const transport = create();
      const [a, b] = [await station(transport, 'a'), await station(transport, 'b')];
      a.send('b', 'goodbye');
      await opened.shift()!.close();
      const successor = await station(transport, 'a');
      b.send('a', 'hello');
      await until(() => b.frames.length > 0 && successor.frames.length > 0);
      expect([a.frames, b.frames, successor.frames]).toEqual([[], ['goodbye'], ['hello']]);
    });

    test('keeps two networks apart', async () => {
      const [one, other] = [create(), create()];
      const [a, b, outsider] = [
        await station(one, 'a'),
        await station(one, 'b'),
        await station(other, 'b'),
      ];
      a.send('b', 'private');
      await until(() => b.frames.length > 0);
      expect(outsider.frames).toEqual([]);
    });

    test('has a register in which exactly one of many rival writes succeeds', async () => {
      const transport = create();
      const stations = await Promise.all([...'abcd'].map((id) => station(transport, id)));
      const registers = stations.map(({ connection }) => connection.register!);
      let value = await registers[0].read();
      expect(value).toBeUndefined();
      for (let round = 0; round < 20; round++) {
        const texts = registers.map((_, nth) => `節 "${round}"\r\n${nth}`);
        const results = await Promise.all(
          registers.map((r, n) => r.compareAndSet(value, texts[n])),
        );
        value = await registers[round % 4].read();
        expect(texts).toContain(value);
        expect(results).toEqual(Array(4).fill(value));
      }
      expect(await registers[0].compareAndSet(undefined, 'late')).toBe(value);
      const { now = Date.now(), writtenAt = now } = (await registers[0].clock?.()) ?? {};
      expect([now - writtenAt, Date.now() - now].every((ms) => ms >= 0 && ms < 30_000)).toBe(true);
      const { connection: outsider } = await station(create(), 'a');
      expect(await outsider.register!.compareAndSet(value, 'other')).toBeUndefined();
    });

    test(watches ? 'tells when those with an id have ended' : 'claims no end', async () => {
      const transport = create();
      const { connection } = await station(transport, 'watcher');
      expect(connection.watch !== undefined).toBe(watches);
      if (!connection.watch) return;
      const [first, second] = [await station(transport, 'a'), await station(transport, 'a')];
      const ended: string[] = [];
      connection.watch('a', () => ended.push('a'));
      connection.watch('a', () => ended.push('unwatched'))();
      connection.watch('nobody', () => ended.push('nobody'));
      expect(ended).toEqual([]);
      await first.connection.close();
      await until(() => ended.length > 0);
      await sleep(20);
      expect(ended).toEqual(['nobody']);
      await station(transport, 'a');
      await second.connection.close();
      await until(() => ended.length > 1);
      expect(ended).toEqual(['nobody', 'a']);
    });

    test('lets an open group grow, shrink to nothing and begin again, with rising numbers', async () => {
      const transport = await createOpen();
      const [tokens, terms]: number[][] = [[], []];
      let count = 0;
      for (const size of [1, 5, 2]) {
        // No test waits for this long, so nothing here may wait for a lease.
        const joining = Array.from({ length: size }, () => join({ transport, leaseMs: 600_000 }));
        const lives = joining.map(async (joined) => {
          const node = await joined;
          node.whileLeader(({ term }) => terms.push(term));
          await node.locks.request('節 >', async ({ token }) => {
            const before = count;
            await sleep(1);
            count = before + 1;
            tokens.push(token);
          });
          await node.leave();
        });
        await Promise.all(lives);
      }
      expect([count, isRising(tokens), isRising(terms)]).toEqual([8, true, true]);
    });

    test('carries calls to whoever leads an open group', async () => {
      const transport = await createOpen();
      const nodes = await Promise.all([...'abc'].map((id) => join({ id, transport })));
      for (const node of nodes) node.handle('節', (text: string) => [node.id, text.length]);
      while (nodes.length > 0) {
        const answers = await Promise.all(
          nodes.map(({ call }) => call('節', '節'.repeat(300_000))),
        );
        const { leader } = nodes[0];
        expect(answers).toEqual(nodes.map(() => [leader, 300_000]));
        await nodes
          .splice(
            nodes.findIndex(({ id }) => id === leader),
            1,
          )[0]
          .leave();
        await until(() => nodes.every((node) => node.leader !== leader));
      }
    });

    test('lets three nodes share a lock', async () => {
      const [transport, members] = [create(), ['a.*', '', '節点']];
      const nodes = await Promise.all(members.map((id) => join({ id, members, transport })));
      const tokens: number[] = [];
      let count = 0;
      const increment = async ({ token }: { token: number }) => {
        const before = count;
        await sleep(1);
        count = before + 1;
        tokens.push(token);
      };
      const requests = nodes.flatMap((node) =>
        [1, 2, 3].map(() => node.locks.request('>', increment)),
      );
      await Promise.all(requests);
      await Promise.all(nodes.map((node) => node.leave()));
      expect(count).toBe(9);
      expect(tokens).toEqual([...new Set(tokens)].sort((a, b) => a - b));
    });
  });
}
