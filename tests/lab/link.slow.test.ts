import { deflateSync } from 'node:zlib';
import fc from 'fast-check';
import { QuorateError } from 'quorate';
import { Lab } from '../../packages/lab/model/lab.js';
import { readLink, writeLink } from '../../packages/lab/model/link.js';
import { Probe } from '../../packages/lab/model/probe.js';
import { openSource } from '../../packages/lab/model/document.js';

const library = { scenarios: async () => ({ small: 'algorithm: bully\nnodes: 2' }) };
const seeded = (numRuns) => ({ seed: 5, numRuns });
const packed = (data) => deflateSync(JSON.stringify(data)).toString('base64url');
const anyText = fc.string({ unit: 'grapheme', minLength: 1 });

async function opensOrExplains(link) {
  try {
    const { source } = await readLink(link);
    expect(['run', 'diagram', 'exercise']).toContain((await openSource(source, library)).kind);
  } catch (error) {
    if (!(error instanceof QuorateError)) throw error;
    expect(error.message).not.toMatch(/\bNaN\b|\[object /);
  }
}

test('what is written is read back', () => {
  const source = fc.record(
    {
      algorithm: anyText,
      pattern: anyText,
      file: fc.record({ name: fc.string(), text: anyText }),
      flags: fc.dictionary(fc.constantFrom('seed', 'faults', 'option.k'), anyText),
    },
    { requiredKeys: ['flags'] },
  );
  const roundTrip = async (link) =>
    expect(await readLink(await writeLink(link))).toMatchObject(link);
  const links = fc.record({ source, position: fc.integer({ min: 1 }) });
  return fc.assert(fc.asyncProperty(links, roundTrip), seeded(100));
});

test('a link restores any run that was steered by hand', () => {
  const names = fc.constantFrom('ricart-agrawala', 'maekawa', 'bully', 'bidding', 'token-ring');
  const acts = fc.array(fc.tuple(fc.nat(25), fc.nat(9)), { maxLength: 4 });
  const restores = async (algorithm, seed, acts) => {
    const [lab, other] = [new Lab(library), new Lab(library)];
    await lab.open({ source: { algorithm, flags: { seed: String(seed) } } });
    for (const [position, pick] of acts) {
      lab.seek(position);
      const moves = new Probe(lab.state.doc.branch).movesAt(lab.state.position);
      await lab.act([...moves, { kind: 'restart', node: 2 }][pick % (moves.length + 1)]);
      expect(lab.state.notice).toBeUndefined();
    }
    await other.open(await readLink(await writeLink(lab.link())));
    expect([other.state.notice, other.state.position]).toEqual([undefined, lab.state.position]);
    expect(other.state.doc.branch.trace).toEqual(lab.state.doc.branch.trace);
  };
  return fc.assert(fc.asyncProperty(names, fc.nat(99), acts, restores), seeded(60));
});

test('any fields give a page or a clear error', () => {
  const name = fc.constantFrom(
    ...'v algorithm scenario pattern exercise file step run data nodes requests start down'.split(
      ' ',
    ),
    ...'delay hold seed faults property quorums sections option.k option.__proto__ __proto__'.split(
      ' ',
    ),
  );
  const value = fc.oneof(
    fc.string(),
    fc.constantFrom(...'0 1 2 -1 1.5 1e9 2,1 3..1 all loss=1 small vector constructor'.split(' ')),
  );
  const links = fc
    .array(fc.tuple(name, value), { maxLength: 3 })
    .map((fields) => `algorithm=maekawa&${new URLSearchParams(fields)}`);
  return fc.assert(fc.asyncProperty(links, opensOrExplains), seeded(500));
});

test('any moves give a page or a clear error', () => {
  const [id, json] = [fc.nat(5), fc.jsonValue({ maxDepth: 1 })];
  const event = fc.record({ type: fc.constantFrom('acquire', 'OK', 'suspect', 'drawn', '') });
  const move = fc.oneof(
    json,
    fc.record({ kind: fc.constantFrom('crash', 'recover', 'resume', 'heal'), node: id }),
    fc.record({ kind: fc.constantFrom('application', 'host'), node: id, event }),
    fc.record({ kind: fc.constant('deliver'), node: id, from: id, id, message: event }),
    fc.record({ kind: fc.constantFrom('loss', 'duplicate'), to: id, from: id, id, message: event }),
    fc.record({ kind: fc.constant('timeout'), node: id, timer: fc.string() }),
    fc.record({ kind: fc.constant('partition'), nodes: fc.array(id) }),
  );
  const links = fc
    .array(fc.record({ position: fc.nat(30), move }), { maxLength: 2 })
    .map((choices) => `algorithm=ricart-agrawala&data=${packed({ choices })}`);
  return fc.assert(fc.asyncProperty(links, opensOrExplains), seeded(400));
});

test('a link that was cut or mistyped gives a page or a clear error', async () => {
  const file = { name: 'a.yaml', text: 'algorithm: bully\nnodes: 4' };
  const link = await writeLink({ source: { file }, position: 3 });
  const damaged = fc
    .tuple(fc.nat(link.length), fc.nat(link.length), fc.string({ maxLength: 2 }))
    .map(([at, length, text]) => link.slice(0, at) + text + link.slice(at + length));
  await fc.assert(fc.asyncProperty(damaged, opensOrExplains), seeded(300));
});

test('a link that is too long, or unpacks to too much, is refused', async () => {
  await expect(readLink('x'.repeat(32_001))).rejects.toThrow('at most 32,000');
  const data = packed({ file: { name: 'a', text: ' '.repeat(20_000_000) } });
  await expect(readLink(`data=${data}`)).rejects.toThrow('at most 1,000,000');
});

test('a run that floods the network is stopped, with the reason', async () => {
  const { branch } = await openSource(
    (await readLink('algorithm=bully-always&nodes=100')).source,
    library,
  );
  expect(branch.interruption.text).toBe('More than 30,000 messages were in flight.');
});

test('a link to a run that has changed says so', async () => {
  const lab = new Lab(library);
  await lab.open(await readLink('algorithm=bully&run=other'));
  expect(lab.state.notice.title).toBe('This is not the run that the link was made of');
});
