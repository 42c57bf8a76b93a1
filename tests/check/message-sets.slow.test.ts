/** The proof with message sets may fail to prove what is true, but it must never prove what is false. */
import fc from 'fast-check';
import { assign, createMachine, emit, stateIn } from 'xstate';
import { check, type World } from 'quorate';
import { bully } from 'quorate/machines';
import { randomMutex } from './random-machines.js';
import { cases } from './random-protocols.js';

const SEED = Number(process.env.SEED ?? 1);

/** `proven` if message sets gave the verdict, and otherwise that of the timed search. */
async function outcomeOf(algorithm, options) {
  const result = await check(
    { ...algorithm, synchronous: true },
    { reduction: ['message-sets'], ...options },
  );
  return result.reductions.includes('message-sets') ? 'proven' : result.verdict;
}

describe('on random timed protocols', () => {
  const faults = fc.constantFrom(
    ...[{}, { reorder: true }, { duplicate: 1 }, { crash: 1 }, { 'crash:P2': 1 }, { crash: 2 }],
  );
  const mutexes = fc.sample(
    fc.record({
      // With a delay of 1, these timers are shorter than a round trip, as long, or longer.
      algorithm: randomMutex({ timers: true }),
      requests: fc.constantFrom([1, 1], [2, 1], [1, 0, 1]),
      faults,
    }),
    { seed: SEED + 900, numRuns: 100 },
  );
  const hubs = cases(950, 40, true).filter(({ load }) => !load.nodes);
  const hubFaults = fc.sample(faults, { seed: SEED, numRuns: hubs.length });
  const problems = [
    ...mutexes,
    ...hubs.map(({ algorithm, load }, nth) => ({ algorithm, ...load, faults: hubFaults[nth] })),
  ].map((problem) => ({ ...problem, delay: 1 }));

  const keyOf = ({ processes, monitors }: World) =>
    JSON.stringify([monitors, processes.map((p) => [p.state, p.context, p.crashed])]);

  // The claim is that the worlds which the proof has been shown are the only ones that matter.
  test.each(['always', 'eventually'])(
    'no world that could break an `%s` is left out',
    async (kind) => {
      let proofs = 0;
      for (const { algorithm, ...flags } of problems) {
        const probe = (holds, options) =>
          outcomeOf(
            { ...algorithm, properties: [{ name: 'probe', [kind]: holds }] },
            { ...flags, property: 'probe', ...options },
          );
        const plainly = (holds) => probe(holds, { reduction: false, limits: { states: 1_000 } });
        if ((await plainly((world) => !!keyOf(world))) !== 'holds') continue;
        const shown = new Set();
        if ((await probe((world) => !!shown.add(keyOf(world)), {})) !== 'proven') continue;
        proofs++;
        const verdict = await plainly((world) => shown.has(keyOf(world)));
        expect({ flags, verdict }).toEqual({ flags, verdict: 'holds' });
      }
      expect(proofs).toBeGreaterThan(30);
    },
    240_000,
  );

  test.each(['mutual-exclusion', 'every-request-served'])(
    'the verdict on %s is that of the plain search',
    async (property) => {
      const outcomes = new Set();
      for (const { algorithm, ...problem } of mutexes) {
        const flags = { ...problem, delay: 1, property };
        const plain = await outcomeOf(algorithm, {
          ...flags,
          reduction: false,
          limits: { states: 1_000 },
        });
        if (plain === 'incomplete') continue;
        const outcome = await outcomeOf(algorithm, flags);
        expect({ flags, verdict: outcome.replace('proven', 'holds') }).toEqual({
          flags,
          verdict: plain,
        });
        outcomes.add(outcome);
      }
      expect([...outcomes].sort()).toEqual(['holds', 'proven', 'violated']);
    },
    240_000,
  );
});

const send = (to, type) => emit({ type: 'send', to, message: { type } });
const answers = { on: { ASK: { actions: send(1, 'ANSWER') } } };
const ask = send(2, 'ASK');
const neverLate = { always: { atMost: 0, of: ({ state }) => state === 'late' } };
const endsUp = (wanted) => ({
  eventually: ({ processes }: World) =>
    processes.every(({ id, state }) => id !== 1 || state === wanted),
});

/** P1 asks P2 and is then `waiting`. A message takes up to 10. */
const asker = (waiting, server: object, claim: object, more = {}) => ({
  name: 'asker',
  family: { name: 'asker', request: 'go' },
  roles: {
    client: {
      count: 1,
      machine: createMachine({
        initial: 'idle',
        states: {
          idle: { on: { go: { target: 'waiting', actions: ask } } },
          waiting: { on: { ANSWER: 'served' }, ...waiting },
          served: {},
          late: {},
          ...more,
        },
      }),
    },
    server: { count: 1, machine: createMachine(server) },
  },
  properties: [{ name: 'claim', ...claim }],
});

const retry = (delay) => ({
  after: { [delay]: { target: 'waiting', reenter: true, actions: ask } },
});

test.each([
  [
    'an answer beats a timer that outlasts a round trip',
    asker({ after: { 20.001: 'late' } }, answers, neverLate),
    {},
    'proven',
  ],
  [
    'a timer of just a round trip can come first',
    asker({ after: { 20: 'late' } }, answers, neverLate),
    {},
    'violated',
  ],
  [
    'a short timer does not wait with a long one',
    asker({ after: { 20: 'late', 99: 'late' } }, answers, neverLate),
    {},
    'violated',
  ],
  [
    'a short timer does not take over the wait of a long one',
    asker(
      {
        after: { 99: 'late' },
        initial: 'a',
        states: { a: { on: { go: 'b' } }, b: { after: { 5: '#late' } } },
      },
      answers,
      neverLate,
      { late: { id: 'late' } },
    ),
    { requests: [2, 0] },
    'violated',
  ],
  [
    'an old timer does not wait for a later question',
    asker(
      {
        after: { 21: [{ guard: stateIn('waiting.b'), target: 'late' }, 'served'] },
        on: {},
        initial: 'a',
        states: {
          a: { on: { go: { target: 'b', actions: send(2, 'MORE') } } },
          b: { after: { 99: {} }, on: { DONE: 'c' } },
          c: {},
        },
      },
      { on: { MORE: { actions: send(1, 'DONE') } } },
      neverLate,
      { idle: { on: { go: 'waiting' } } },
    ),
    { requests: [2, 0] },
    'violated',
  ],
  [
    'nobody waits for a crashed process',
    asker({ after: { 21: 'late' } }, answers, neverLate),
    { faults: { crash: 1 } },
    'violated',
  ],
  [
    'nor for one that is down from the start',
    asker({ after: { 21: 'late' } }, answers, neverLate),
    { down: [2] },
    'violated',
  ],
  [
    'another message can come before the answer',
    asker({ after: { 21: 'late' } }, { on: { ASK: { actions: send(1, 'NOISE') } } }, neverLate),
    {},
    'violated',
  ],
  [
    'a crash can lose a part of a step',
    asker(
      { after: { 21: {} }, on: { ANSWER: 'served', SECOND: 'late' } },
      { on: { ASK: { actions: [send(1, 'ANSWER'), send(1, 'SECOND')] } } },
      neverLate,
    ),
    { faults: { crash: 1 } },
    'violated',
  ],
  [
    'a message that is sent twice comes twice',
    asker(
      { after: { 21: {} } },
      { on: { ASK: { actions: [send(1, 'ANSWER'), send(1, 'ANSWER')] } } },
      neverLate,
      {
        served: { on: { ANSWER: 'late' } },
      },
    ),
    {},
    'violated',
  ],
  [
    'a loss is left to the timed search',
    asker({ after: { 21: 'late' } }, answers, neverLate),
    { faults: { loss: 1 } },
    'violated',
  ],
  ['retries end once there is an answer', asker(retry(5), answers, endsUp('served')), {}, 'proven'],
  [
    'retries that nobody answers go on for ever',
    asker(retry(21), {}, endsUp('served')),
    {},
    'violated',
  ],
  ['those are no deadlock', asker(retry(21), {}, endsUp('served')), { safety: true }, 'proven'],
  [
    'waiting in vain is one',
    asker({ after: { 21: {} } }, {}, endsUp('served')),
    { safety: true },
    'violated',
  ],
  [
    'a timer that starts again with each answer need never fire',
    asker(
      { after: { 21: 'served' }, on: { NO: { target: 'waiting', reenter: true, actions: ask } } },
      { on: { ASK: { actions: send(1, 'NO') } } },
      endsUp('served'),
    ),
    {},
    'violated',
  ],
  [
    'nor need a short one',
    asker(
      { after: { 5: 'served' }, on: { NO: { target: 'waiting', reenter: true, actions: ask } } },
      { on: { ASK: { actions: send(1, 'NO') } } },
      endsUp('served'),
    ),
    {},
    'violated',
  ],
  [
    'a crash that could still come does not end a deadlock',
    asker({ after: { 21: {} } }, {}, endsUp('served')),
    { safety: true, faults: { 'crash:P1': 1 } },
    'violated',
  ],
  [
    'a monitor hears of a crash',
    {
      ...asker({ after: { 21: {} } }, answers, { always: ({ monitors }: World) => !monitors.down }),
      monitors: { down: { initial: false, on: { crash: () => true } } },
    },
    { faults: { crash: 1 } },
    'violated',
  ],
  [
    'each value of a draw is tried',
    asker(
      {
        after: { 21: { actions: emit({ type: 'draw', name: 'coin', below: 2 }) } },
        on: { drawn: [{ guard: ({ event }) => event.value === 1, target: 'late' }, 'served'] },
      },
      {},
      neverLate,
    ),
    {},
    'violated',
  ],
  [
    'a timer that keeps running ends an endless exchange',
    asker(
      { after: { 21: 'served' }, on: { NO: { actions: ask } } },
      { on: { ASK: { actions: send(1, 'NO') } } },
      endsUp('served'),
    ),
    {},
    'proven',
  ],
  [
    'copies of a message do not last for ever',
    asker({ after: { 21: 'served' } }, answers, endsUp('served'), {
      served: { on: { ANSWER: 'late' } },
      late: { after: { 1: 'served' } },
    }),
    {},
    'proven',
  ],
  [
    'a property that reads the messages is left to the timed search',
    asker({ after: { 21: 'late' } }, answers, {
      always: ({ messages }: World) => messages.length === 0,
    }),
    {},
    'violated',
  ],
  [
    'a property may throw in a state that no run reaches',
    asker(
      { after: { 21: {} } },
      answers,
      { always: ({ processes }: World) => processes[0].state !== 'late' || JSON.parse('{') },
      {
        served: { on: { ANSWER: 'late' } },
      },
    ),
    {},
    'holds',
  ],
  [
    'a counter that only copies would drive up is left to the timed search',
    asker(
      { after: { 21: {} } },
      {
        context: { asked: 0 },
        on: { ASK: { actions: assign(({ context }) => ({ asked: context.asked + 1 })) } },
      },
      neverLate,
    ),
    {},
    'holds',
  ],
])('%s', async (_, algorithm, options, outcome) => {
  expect(await outcomeOf(algorithm, { requests: [1, 0], ...options })).toBe(outcome);
});

describe('Bully', () => {
  test('holds for four processes and a crash, on default settings', async () => {
    const { verdict, reductions } = await check(bully, { nodes: 4, faults: { crash: 1 } });
    expect({ verdict, reductions }).toEqual({ verdict: 'holds', reductions: ['message-sets'] });
  }, 240_000);

  test('is left to the timed search while that is short', async () => {
    const { reductions } = await check(bully, { nodes: 3, faults: { crash: 1 } });
    expect(reductions).toEqual(['zone-inclusion']);
  });
});
