import { electedLock } from 'quorate/machines';
import { bare } from './bare.js';

// With a longest delay of 10.
const [BEAT, ROUND_TRIP, LEASE, PROMISE] = [10, 21, 80, 112];
const TERM = 7;

/** A bare process that is given its messages to itself, as a host would. */
function start(id: number) {
  const process = bare(electedLock, id, [1, 2, 3], { maxDelay: 10 });
  const { give, wait } = process;
  const toOthers = (sent: ReturnType<typeof give>): typeof sent =>
    sent.flatMap((message) =>
      message.to === id ? toOthers(give(String(message.type), { ...message, from: id })) : message,
    );
  process.give = (type, fields) => toOthers(give(type, fields));
  process.wait = (time) => toOthers(wait(time));
  return process;
}
type Process = ReturnType<typeof start>;
const only = (type: string, sent: { type?: unknown }[]) => sent.filter((m) => m.type === type);

describe('a client', () => {
  const beat = (process: Process, round: number, from = 1, term = TERM) =>
    process.give('HEARTBEAT', { from, term, round, highest: term });
  const claim = { session: 1, ticket: 1 };

  function waiter() {
    const p2 = start(2);
    beat(p2, 1);
    p2.give('RENEWED', { from: 1, session: 1, renewal: 1 });
    p2.give('acquire');
    return p2;
  }

  function holder() {
    const p2 = waiter();
    p2.give('GRANT', { from: 1, ...claim, token: 8 });
    return p2;
  }

  test('asks only once its session is open', () => {
    const p2 = start(2);
    expect(p2.give('acquire')).toEqual([]);
    expect(beat(p2, 1).map(({ type }) => type)).toEqual(['ACK', 'RENEW']);
    expect(p2.give('RENEWED', { from: 1, session: 1, renewal: 1 })).toEqual([
      { type: 'REQUEST', ...claim, ifAvailable: false, to: 1 },
    ]);
  });

  test('holds with the token of its grant, and says when it leaves', () => {
    const p2 = holder();
    expect([p2.state.client, p2.context.token]).toEqual(['held', 8]);
    expect(p2.give('release')).toEqual([{ type: 'RELEASE', ...claim, to: 1 }]);
  });

  test('keeps nothing of a request that would not wait, so that its name can be forgotten', () => {
    const p2 = start(2);
    const before = p2.context;
    p2.give('acquire', { ifAvailable: true });
    p2.give('cancel');
    expect(p2.context).toEqual(before);
  });

  test('gives back a grant that crossed its cancellation, though it has asked again', () => {
    const p2 = waiter();
    p2.give('cancel');
    p2.give('acquire');
    expect(p2.give('GRANT', { from: 1, ...claim, token: 8 })).toEqual([
      { type: 'RELEASE', ...claim, to: 1 },
    ]);
    expect(p2.state.client).toBe('wanting');
  });

  test('loses the lock one lease after the last timely answer', () => {
    const p2 = holder();
    p2.wait(BEAT);
    beat(p2, 2);
    p2.give('RENEWED', { from: 1, session: 1, renewal: 2 });
    beat(p2, 3);
    p2.wait(ROUND_TRIP);
    p2.give('RENEWED', { from: 1, session: 1, renewal: 3 });
    p2.wait(LEASE - ROUND_TRIP - 1);
    expect(p2.state.client).toBe('held');
    p2.wait(1);
    expect([p2.state.client, p2.context.token]).toEqual(['idle', 0]);
  });

  test.each<[string, (process: Process) => unknown]>([
    ['the coordinator changes', (process) => beat(process, 1, 3, 200)],
    ['the coordinator resigns', (process) => process.give('RESIGN', { from: 1, term: TERM })],
    ['messages may have been lost', (process) => process.give('suspect', { id: 1 })],
  ])('loses the lock when %s', (_, happen) => {
    const p2 = holder();
    happen(p2);
    expect(p2.state.client).toBe('idle');
  });

  test('that waits asks a new coordinator again', () => {
    const p2 = waiter();
    beat(p2, 1, 3, 200);
    expect(p2.give('RENEWED', { from: 3, session: 2, renewal: 1 })).toMatchObject([
      { type: 'REQUEST', session: 2, to: 3 },
    ]);
  });

  test('repeats its request in every eighth round', () => {
    const p2 = waiter();
    const rounds = [6, 7, 8, 9].filter((round) => only('REQUEST', beat(p2, round)).length > 0);
    expect(rounds).toEqual([8]);
  });
});

describe('a coordinator', () => {
  const renew = (p1: Process, from: number, session = 1) =>
    p1.give('RENEW', { from, term: TERM, session, renewal: 1 });
  const ack = (p1: Process) => p1.give('ACK', { from: 2, term: TERM, round: p1.context.round });
  const request = (p1: Process, from: number, more = {}) =>
    p1.give('REQUEST', { from, session: 1, ticket: 1, ifAvailable: false, ...more });
  const release = (p1: Process, from: number, ticket = 1) =>
    p1.give('RELEASE', { from, session: 1, ticket });
  /** One round in which only P2 is heard. */
  const round = (p1: Process) => [...p1.wait(BEAT), ...ack(p1), ...renew(p1, 2)];
  const roundsUntilGrant = (p1: Process) =>
    1 + Array.from({ length: 20 }, () => round(p1)).findIndex((sent) => only('GRANT', sent)[0]);

  function coordinator(sessions = [2, 3]) {
    const p1 = start(1);
    p1.give('elect');
    p1.give('WILLING', { from: 2, highest: TERM - 1 });
    p1.give('VOTE', { from: 2, term: TERM });
    ack(p1);
    for (const from of sessions) renew(p1, from);
    return p1;
  }

  test('serves in the order of arrival, itself too, with tokens that count up from its term', () => {
    const p1 = coordinator();
    expect(request(p1, 3)).toMatchObject([{ type: 'GRANT', token: TERM + 1, to: 3 }]);
    request(p1, 2);
    p1.give('acquire');
    expect(release(p1, 3)).toMatchObject([{ type: 'GRANT', token: TERM + 2, to: 2 }]);
    expect(p1.state.client).toBe('wanting');
    release(p1, 2);
    expect([p1.state.client, p1.context.token]).toEqual(['held', TERM + 3]);
  });

  test('grants nothing for a promise, unless everyone has opened a new session', () => {
    const [patient, informed] = [coordinator([2]), coordinator([2])];
    expect([...request(patient, 2), ...request(informed, 2)]).toEqual([]);
    expect(only('GRANT', renew(informed, 3))).toHaveLength(1);
    expect(roundsUntilGrant(patient)).toBe(Math.ceil(PROMISE / BEAT));
  });

  test('ignores a repeated request, one of another session, and a release of another ticket', () => {
    const p1 = coordinator();
    for (const from of [2, 2, 3, 3]) request(p1, from);
    request(p1, 3, { session: 0, ticket: 2 });
    release(p1, 2, 9);
    expect([p1.context.holder, ...p1.context.queue]).toMatchObject([{ id: 2 }, { id: 3 }]);
  });

  test('denies a request that would not wait, and lets a waiter withdraw', () => {
    const p1 = coordinator();
    request(p1, 2);
    expect(request(p1, 3, { ifAvailable: true })).toMatchObject([{ type: 'DENIED', to: 3 }]);
    request(p1, 3, { ticket: 2 });
    release(p1, 3, 2);
    expect([release(p1, 2), p1.state.arbiter]).toEqual([[], 'free']);
  });

  test('takes the lock from a holder that is silent for a promise, or has a new session', () => {
    const [silent, restarted] = [coordinator(), coordinator()];
    for (const p1 of [silent, restarted]) for (const from of [3, 2]) request(p1, from);
    expect(roundsUntilGrant(silent)).toBe(Math.ceil(PROMISE / BEAT) + 1);
    expect(only('GRANT', renew(restarted, 3, 2))).toMatchObject([{ to: 2, token: TERM + 2 }]);
  });

  test('gives out no token that a majority has not secured', () => {
    const p1 = coordinator();
    const { secured } = p1.context;
    for (let ticket = 1; TERM + ticket <= secured; ticket++) {
      expect(request(p1, 2, { ticket })).toMatchObject([{ token: TERM + ticket }]);
      release(p1, 2, ticket);
    }
    expect(request(p1, 3)).toEqual([]);
    expect(only('GRANT', round(p1))).toMatchObject([{ to: 3, token: secured + 1 }]);
  });

  test('forgets its holder and its queue when its lease runs out', () => {
    const p1 = coordinator();
    for (const from of [2, 3]) request(p1, from);
    p1.wait(LEASE);
    expect(p1.context).toMatchObject({ holder: null, queue: [], sessions: {} });
  });
});
