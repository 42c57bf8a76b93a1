/** Runs one program on a list of lock managers, and returns all that its callers saw. */
import { broadcastChannel, join } from '../../packages/cluster/index.js';

const members = ['a', 'b', 'c'];
const joined = Promise.all(
  members.map((id) => join({ id, members, transport: broadcastChannel('web-locks') })),
);

/** Readers that are let in together start in no set order if they are on different nodes. */
function withReadersSorted(grants) {
  const groups = [];
  for (const grant of grants) {
    const joins = grant[1]?.endsWith('shared') && grant[1] === groups.at(-1)?.[0][1];
    if (joins) groups.at(-1).push(grant);
    else groups.push([grant]);
  }
  return groups.flatMap((group) => group.sort((a, b) => a[0] - b[0]));
}

async function run(managers, program) {
  const isSpread = new Set(program.flatMap(({ node }) => node ?? [])).size > 1;
  const order = isSpread ? withReadersSorted : (list) => list;
  const calls = [];
  /** The callbacks of each name, in order. Between names, Web Locks promises no order. */
  const grants = { x: [], y: [] };
  const steps = [];

  function request(locks, { name, options, signal, body }) {
    const call = { controller: new AbortController(), outcome: 'unsettled' };
    const nth = calls.push(call) - 1;
    const held = new Promise((resolve) => (call.release = resolve));
    if (signal === 'aborted') call.controller.abort('too early');
    const callback = (lock) => {
      grants[name].push([nth, lock && `${lock.name} ${lock.mode}`]);
      if (body === 'throw') throw new RangeError('thrown');
      return body === 'hold' && lock ? held.then(() => 'released') : 'returned';
    };
    const all = signal ? { ...options, signal: call.controller.signal } : options;
    locks.request(name, all, callback).then(
      (value) => (call.outcome = value),
      (error) => (call.outcome = [error.name ?? error, error instanceof DOMException]),
    );
  }

  async function observe(locks) {
    const { held, pending } = await locks.query();
    // The transport has Web Locks of its own.
    const show = (list) =>
      list.filter(({ name }) => name in grants).map(({ name, mode }) => `${name} ${mode}`);
    return JSON.stringify({
      grants: [order(grants.x), order(grants.y)],
      outcomes: calls.map(({ outcome }) => outcome),
      held: show(held).sort(),
      pending: show(pending.toSorted((a, b) => a.name.localeCompare(b.name))),
    });
  }

  /** Each query is a round trip, so once several in a row agree, nothing is on its way. */
  async function settle() {
    let seen;
    for (let same = 0, nth = 0; same < 2 * members.length; nth++) {
      const now = await observe(managers[nth % managers.length]);
      same = now === seen ? same + 1 : 0;
      seen = now;
    }
    return JSON.parse(seen);
  }

  for (const { node, requests = [], release, abort } of program) {
    for (const each of requests) request(managers[node % managers.length], each);
    calls[release % calls.length]?.release();
    calls[abort % calls.length]?.controller.abort();
    steps.push(await settle());
  }
  for (const { release } of calls) release();
  steps.push(await settle());
  return steps;
}

const mistakes = [
  (locks) => locks.request('x', { mode: 'read' }, () => {}),
  (locks) => locks.request('x', { mode: null }, () => {}),
  (locks) => locks.request('x', { signal: {} }, () => {}),
  (locks) => locks.request('x', { signal: 'soon' }, () => {}),
  (locks) => locks.request('x', {}),
  (locks) => locks.request('x'),
  (locks) => locks.request('x', 'shared', () => {}),
];
const errorsOf = (locks) =>
  Promise.all(mistakes.map((make) => make(locks).catch((error) => error.name)));

globalThis.compare = async (program) => ({
  native: await run([navigator.locks], program),
  ours: await run(
    (await joined).map(({ locks }) => locks),
    program,
  ),
});
globalThis.compareMistakes = async () => ({
  native: await errorsOf(navigator.locks),
  ours: await errorsOf((await joined)[0].locks),
});
