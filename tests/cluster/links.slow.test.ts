import { jest } from '@jest/globals';
import fc from 'fast-check';
import { defineAlgorithm, protocol } from 'quorate';
import { A_WHILE, Cluster, hold, LEASE, pass, tapped, unruly, useVirtualTime } from './harness.js';

useVirtualTime();

/** An "election" that sends its next batch of numbers on each `resign`, and logs what it gets. */
function numberStream(batch: number) {
  const log: Record<number, (number | string)[]> = { 1: [], 2: [] };
  const machine = protocol<{ messages: { type: 'N'; n: number }; context: { sent: number } }>()
    .define({
      actions: {
        sendBatch({ context, broadcast }) {
          for (let nth = 0; nth < batch; nth++) broadcast({ type: 'N', n: context.sent + nth });
          context.sent += batch;
        },
      },
    })
    .upon('N', { actions: { note: ({ context, event }) => log[context.id].push(event.n) } })
    .upon(['suspect', 'trust'], {
      actions: { noteWord: ({ context, event }) => log[context.id].push(event.type) },
    })
    .createMachine({
      id: 'numbers',
      context: () => ({ sent: 0 }),
      initial: 'streaming',
      states: { streaming: {}, unused: { tags: 'coordinator' } },
      on: {
        resign: { actions: 'sendBatch' },
        N: { actions: 'note' },
        suspect: { actions: 'noteWord' },
        trust: { actions: 'noteWord' },
      },
    });
  const numbers = (id: number) => log[id].filter((entry) => typeof entry === 'number');
  return {
    log,
    numbers,
    algorithm: defineAlgorithm({ name: 'numbers', family: 'election', machine }),
  };
}

const upTo = (length: number, from = 0) => Array.from({ length }, (_, nth) => from + nth);

describe('a link', () => {
  test('delivers in order and once, though frames are lost, repeated and reordered', () =>
    fc.assert(
      fc.asyncProperty(fc.nat(), fc.nat(40), fc.nat(2000), async (seed, percent, lateMs) => {
        jest.clearAllTimers();
        const { algorithm, numbers } = numberStream(150);
        const through = unruly(seed, { loss: percent / 100, delayMs: 200 });
        const cluster = new Cluster(['a', 'b'], { algorithm, through });
        (await cluster.start('a')).resign();
        await pass(lateMs);
        (await cluster.start('b')).resign();
        for (let round = 0; round < 4; round++) {
          await pass(50);
          for (const node of Object.values(cluster.nodes)) node.resign();
        }
        await pass(30_000);
        expect([numbers(1), numbers(2)]).toEqual([upTo(750), upTo(750)]);
      }),
      { seed: 1, numRuns: 10 },
    ));

  test('outlasts a partition', async () => {
    const { algorithm, log } = numberStream(2);
    const { network, nodes } = await Cluster.of('ab', { algorithm });
    network.partition(['a']);
    nodes.a.resign();
    await pass(A_WHILE);
    network.heal();
    await pass(LEASE);
    expect(log[2]).toEqual(['suspect', 'trust', 0, 1]);
  });

  test('ends visibly on both sides when its buffer overflows', async () => {
    const { algorithm, log } = numberStream(50_003);
    const cluster = await Cluster.of('ab', { algorithm });
    cluster.nodes.a.resign();
    await pass(LEASE);
    expect(log[2]).toEqual(['suspect', 'trust', ...upTo(3, 50_000)]);
    expect(cluster.problems).toMatchObject([
      { at: 'a', kind: 'link-reset', message: expect.stringContaining('too many messages') },
      { at: 'b', kind: 'link-reset', peer: 'a' },
    ]);
  });

  test('ends visibly when the peer restarts, and its old frames are not taken for new', async () => {
    const { algorithm, log } = numberStream(2);
    const old: string[] = [];
    const through = tapped((frame, from, to) => (from + to === 'ab' && old.push(frame), frame));
    const cluster = await Cluster.of('ab', { algorithm, through });
    cluster.nodes.a.resign();
    cluster.nodes.a.resign();
    await pass(10);
    cluster.crash('a');
    const replay = old.splice(0);
    await cluster.start('a');
    await pass(A_WHILE);
    const echo = await cluster.network.connect('echo', { receive() {}, fail() {} });
    for (const frame of replay) echo.send('b', frame);
    cluster.nodes.a.resign();
    await pass(A_WHILE);
    expect(log[2]).toEqual([0, 1, 2, 3, 'suspect', 'trust', 0, 1]);
    expect(cluster.problems).toMatchObject([{ at: 'b', kind: 'link-reset', peer: 'a' }]);
  });

  test('that is given up has its pending requests made again', async () => {
    let [hello, epochs] = ['', 0];
    // One frame from c with a higher epoch is what an overflow at c looks like to a.
    const through = tapped((frame, from, to) => {
      if (from + to !== 'ca' || !frame.includes('REQUEST') || epochs++ > 0) return frame;
      return JSON.stringify({
        ...JSON.parse(hello),
        peerIncarnation: JSON.parse(frame).peerIncarnation,
        epoch: 1,
      });
    });
    const noteHello = tapped(
      (frame, from) => (frame.includes('established') && from === 'c' && (hello ||= frame), frame),
    );
    const cluster = await Cluster.of('abc', { through: (inner) => noteHello(through(inner)) });
    const waiter = hold(cluster.nodes.c);
    await pass(A_WHILE);
    expect([cluster.kinds, waiter.lock?.name]).toEqual([['link-reset'], 'x']);
  });
});

describe('what does not belong', () => {
  async function undisturbed(mischief: (cluster: Cluster) => unknown, options = {}) {
    const cluster = await Cluster.of('abc', options);
    const holder = hold(cluster.nodes.b);
    await pass(10);
    await mischief(cluster);
    await pass(A_WHILE);
    expect([cluster.reigns.length, holder.lock!.signal.aborted]).toEqual([1, false]);
    return cluster;
  }

  test('frames that are malformed or too long are reported', async () => {
    const junk = fc.sample(fc.oneof(fc.string(), fc.json()), { seed: 1, numRuns: 200 });
    const header = '"quorate":2,"from":"b","incarnation":"1"';
    junk.push('x'.repeat(300_000), '{"quorate":1}', `{${header},"kind":"data"}`, '['.repeat(1e5));
    const cluster = await undisturbed(async ({ network }) => {
      const sender = await network.connect('other', { receive() {}, fail() {} });
      for (const frame of [...junk, 7]) sender.send('a', frame as string);
    });
    expect(cluster.problems.map(({ message }) => message).sort()).toEqual([
      'Ignored a frame that is longer than 262144 characters.',
      'Ignored a frame that is not JSON.',
      'Ignored a frame that is not from Quorate.',
      'Ignored a frame that is not text.',
      'Ignored a frame that lacks a field.',
    ]);
  });

  test.each([
    [null],
    [{ message: { type: 'resign' } }],
    [{ message: { type: 'xstate.after.lease.coordinator' } }],
    [{ message: { type: 'HEARTBEAT', term: '9e99', round: 1, highest: 1 } }],
    [{ message: { type: 'UNHEARD_OF' } }],
    [{ section: 5, message: { type: 'RELEASE', session: 1, ticket: 1 } }],
  ])('the packet %j from a member is reported', async (packet) => {
    let armed = false;
    const through = tapped((frame, from, to) => {
      const parsed = JSON.parse(frame);
      if (!armed || from + to !== 'ca' || !parsed.packets?.length) return frame;
      armed = false;
      return JSON.stringify({ ...parsed, packets: parsed.packets.with(0, packet) });
    });
    const cluster = await undisturbed(() => (armed = true), { through });
    expect(cluster.problems).toMatchObject([{ at: 'a', kind: 'malformed', peer: 'c' }]);
  });

  test('a stranger is refused, and told so', async () => {
    let request;
    const cluster = await undisturbed(async (cluster) => {
      request = hold(await cluster.start('z', { members: [...'abcz'] }), 'y');
    });
    expect(request!.lock).toBeUndefined();
    expect(cluster.problems).toContainEqual(
      expect.objectContaining({ at: 'a', message: 'Refused "z", who is no member.' }),
    );
    expect(cluster.problems.find(({ at }) => at === 'z')!.message).toContain(
      'It has {"algorithm":"elected-lock","leaseMs":600,"members":["a","b","c"]',
    );
  });

  test.each([{ members: [...'abcd'] }, { leaseMs: 700 }])(
    'a member with %j is refused',
    async (odd) => {
      const cluster = await undisturbed((cluster) => (cluster.crash('c'), cluster.start('c', odd)));
      expect([cluster.kinds, cluster.nodes.c.status.state]).toEqual([['mismatch'], 'no-quorum']);
    },
  );

  test.each([...'abc'])('a second node with the id %s is reported and stops', async (id) => {
    let request;
    const cluster = await undisturbed(
      async (cluster) => (request = hold(await cluster.start(id), 'y')),
    );
    expect([cluster.kinds, cluster.nodes[id].status.state]).toEqual([['duplicate-id'], 'left']);
    expect(request!.error.message).toContain(`another node has the id "${id}"`);
  });

  /** A way onto the cluster's network that carries nothing while `isAway`. */
  const unplugged = ({ network }: Cluster, isAway: () => boolean) =>
    tapped((frame) => (isAway() ? undefined : frame))({
      connect: (id, inbox) =>
        network.connect(id, { ...inbox, receive: (frame) => isAway() || inbox.receive(frame) }),
    });

  test('a second node with an id in use stops, though it had long been unheard', async () => {
    let away = true;
    const cluster = await Cluster.of('abc');
    const holder = hold(cluster.nodes.a);
    const second = await cluster.start('a', { transport: unplugged(cluster, () => away) });
    await pass(A_WHILE);
    away = false;
    await pass(A_WHILE);
    expect([second.status.state, holder.lock!.signal.aborted]).toEqual(['left', false]);
    expect(cluster.reigns).toHaveLength(1);
  });

  test('a node that was away while another took its id stops when it returns', async () => {
    let away = false;
    const cluster = new Cluster([...'abc']);
    const transport = unplugged(cluster, () => away);
    const old = await cluster.start('c', { transport });
    for (const id of 'ab') await cluster.start(id);
    await pass(A_WHILE);
    away = true;
    const holder = hold(await cluster.start('c'));
    await pass(A_WHILE);
    away = false;
    await pass(A_WHILE);
    expect([old.status.state, holder.lock!.signal.aborted]).toEqual(['left', false]);
  });

  test('a transport that throws is reported, and its frames are sent again', async () => {
    let failures = 0;
    const through = tapped((frame) => (failures-- > 0 ? JSON.parse('') : frame));
    const cluster = await undisturbed(() => (failures = 3), { through });
    expect(cluster.kinds).toEqual(['transport']);
  });
});
