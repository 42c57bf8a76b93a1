import { majorityElection } from 'quorate/machines';
import { A_WHILE, Cluster, pass, sleep, useVirtualTime } from './harness.js';

useVirtualTime();

/** Three nodes whose handler notes where it ran, and takes `data.ms` to answer. */
async function serving(options?: Parameters<typeof Cluster.of>[1]) {
  const cluster = await Cluster.of('abc', options);
  const ran: string[] = [];
  for (const [id, node] of Object.entries(cluster.nodes)) {
    node.handle('work', async (data?: { ms: number }) => {
      ran.push(id);
      if (data) await sleep(data.ms);
      return id;
    });
  }
  return { cluster, ...cluster.nodes, ran } as Cluster['nodes'] & {
    cluster: Cluster;
    ran: string[];
  };
}

async function outcomeOf(call: Promise<unknown>, waitMs = 10) {
  let outcome: unknown = 'unsettled';
  void call.catch((error) => error).then((value) => (outcome = value));
  await pass(waitMs);
  return outcome;
}

test.each([{}, { algorithm: majorityElection }])(
  'every call runs on the leader, once (%#)',
  async (options) => {
    const { a, b, c, ran } = await serving(options);
    const calls = Promise.all([a, b, c].map((node) => node.call('work')));
    expect([await outcomeOf(calls), ran]).toEqual(Array(2).fill(['a', 'a', 'a']));
  },
);

test('data and results travel as JSON, in the order of the calls', async () => {
  const { a, b } = await serving();
  const seen: unknown[] = [];
  a.handle('鍵', (data, { term }) => (seen.push(data), { data, term }));
  const values = [null, 0, '', '\ud800"\n', [{ z: 1, a: [] }], 'x'.repeat(900_000)];
  const results = await outcomeOf(Promise.all(values.map((value) => b.call('鍵', value))), 100);
  expect([seen, results]).toEqual([values, values.map((data) => ({ data, term: a.status.term }))]);
});

test('a call waits for a leader, unless its signal aborts', async () => {
  const cluster = new Cluster([...'ab']);
  const b = await cluster.start('b');
  const timeout = new AbortController();
  const [patient, hasty] = [{}, { signal: timeout.signal }].map((how) => b.call('echo', 1, how));
  timeout.abort('too long');
  expect([await outcomeOf(hasty), await outcomeOf(patient, A_WHILE)]).toEqual([
    'too long',
    'unsettled',
  ]);
  const ran: unknown[] = [];
  (await cluster.start('a')).handle('echo', (data) => (ran.push(data), data));
  expect([await outcomeOf(patient, A_WHILE), ran]).toEqual([1, [1]]);
});

test.each(['resign', 'leave'] as const)(
  'on %s, the leader finishes its calls and passes new ones on',
  async (how) => {
    const { a, c, ran } = await serving();
    const first = c.call('work', { ms: 200 });
    await pass(10);
    void a[how]();
    const both = Promise.all([first, c.call('work')]);
    expect([await outcomeOf(both, 250), ran]).toEqual(Array(2).fill(['a', 'b']));
  },
);

test('a call rejects if its leader crashes, and is not run again', async () => {
  const { cluster, c, ran } = await serving();
  const call = c.call('work', { ms: 200 });
  await pass(10);
  cluster.crash('a');
  expect(await outcomeOf(call, A_WHILE)).toMatchObject({
    message: expect.stringMatching(/leader changed/),
  });
  expect(ran).toEqual(['a']);
});

test.each<[string, unknown, string]>([
  ['throws', undefined, 'out of range'],
  ['nobody', undefined, 'no handler for "nobody"'],
  ['gives a map', undefined, 'must be JSON, and has a Map at "found"'],
  ['work', { when: new Date() }, 'must be JSON, and has a Date at "when"'],
  ['work', 'x'.repeat(1_000_000), 'longer than 1000000'],
])('a call rejects with the reason (%#)', async (name, data, message) => {
  const { a, b } = await serving();
  a.handle('throws', () => Promise.reject(new RangeError('out of range')));
  a.handle('gives a map', () => ({ found: new Map() }));
  expect(await outcomeOf(b.call(name, data))).toMatchObject({
    name: name === 'throws' ? 'RangeError' : 'QuorateError',
    message: expect.stringContaining(message),
  });
});

test('the backlog has a limit, and leaving rejects it', async () => {
  const node = await new Cluster([...'ab']).start('b');
  const calls = Promise.allSettled(Array.from({ length: 10_000 }, () => node.call('work')));
  await expect(node.call('work')).rejects.toThrow('at most 10000 calls');
  void node.leave();
  expect(new Set((await calls).map(({ status }) => status))).toEqual(new Set(['rejected']));
});

test('a name has one handler at a time', async () => {
  const { a } = await serving();
  const stop = a.handle('once', () => 1);
  expect(() => a.handle('once', () => 2)).toThrow('has a handler already');
  stop();
  a.handle('once', () => 2);
  stop();
  expect(await outcomeOf(a.call('once'))).toBe(2);
});
