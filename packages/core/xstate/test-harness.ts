/** The end of every test that `--test` writes. It uses only XState. */
export const TEST_HARNESS = `/** Starts the machine on a clock that the test moves, with actors that the test answers. */
function start(machine, { input, random } = {}) {
  const actors = [];
  const timers = new Map();
  let lastEvent;
  let now = 0;
  let lastTimer = 0;
  const clock = {
    setTimeout: (fire, ms) => (timers.set(++lastTimer, { fire, due: now + ms }), lastTimer),
    clearTimeout: (id) => timers.delete(id),
  };
  const waiting = {
    getInitialSnapshot: (_, input) => ({ status: 'active', input }),
    transition: (snapshot, { type, change }) =>
      type === 'xstate.stop' ? { ...snapshot, status: 'stopped' } : { ...snapshot, ...change },
    getPersistedSnapshot: (snapshot) => snapshot,
  };
  // XState announces each actor before it starts, so no promise, callback or observable runs.
  const inspect = ({ type, actorRef, event }) => {
    if (type === '@xstate.event' && actorRef === actors[1]) lastEvent = event;
    if (type !== '@xstate.actor') return;
    if (actorRef.logic.start && !actorRef.logic.root) actorRef.logic = waiting;
    actors.push(actorRef);
  };
  const parent = createActor(fromTransition(() => null, null), { clock, inspect }).start();
  const time = () => Date.UTC(2025, 0, 1) + now;
  const TestDate = new Proxy(Date, {
    construct: (Real, args) => new Real(...(args.length > 0 ? args : [time()])),
    get: (Real, key) => (key === 'now' ? time : Real[key]),
  });
  const step = (run) => {
    const [RealDate, realRandom] = [Date, Math.random];
    globalThis.Date = TestDate;
    if (random !== undefined) Math.random = () => random + realRandom() / 10000;
    try {
      return run();
    } finally {
      [globalThis.Date, Math.random] = [RealDate, realRandom];
    }
  };
  const actor = step(() => createActor(machine, { parent, input }).start());
  const send = (target, event) => step(() => target?.send(event));

  const named = (name) =>
    actors.filter(({ id, src }) => id === name || src === name || id.endsWith('.' + name));
  const running = (name, nth) =>
    named(name).filter((each) => each.getSnapshot().status === 'active')[nth];
  const answer = (name, nth, change) => send(running(name, nth), { type: 'answer', change });
  const fireTimer = (until = Infinity) => {
    const [next] = [...timers].sort(([, a], [, b]) => a.due - b.due);
    if (!next || next[1].due > until) return false;
    timers.delete(next[0]);
    now = Math.max(now, next[1].due);
    step(next[1].fire);
    return true;
  };
  return {
    snapshot: () => actor.getSnapshot(),
    view() {
      const snapshot = actor.getSnapshot();
      return { ...snapshot, id: 1, state: snapshot.value, matches: (at) => snapshot.matches(at) };
    },
    lastEvent: () => lastEvent,
    isRunning: (name) => running(name, 0)?.logic === waiting,
    send: (event) => send(actor, event),
    sendTo: (name, event, nth = 0) => send(running(name, nth), event),
    resolve: (name, output, nth = 0) => answer(name, nth, { status: 'done', output }),
    reject: (name, error, nth = 0) => answer(name, nth, { status: 'error', error }),
    emit: (name, context, nth = 0) => answer(name, nth, { context }),
    sendBack: (name, event, nth = 0) => send(running(name, nth)?._parent, event),
    inputsOf: (name) => named(name).map(({ options }) => options.input),
    fireTimer,
    /** Moves the clock to this time, and fires the timers that are due before it. */
    waitUntil(until) {
      while (fireTimer(until - 0.001));
      now = until;
    },
  };
}
`;
