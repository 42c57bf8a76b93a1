/** Random machines with children, in which every actor notes the order of all that it gets. */
import fc from 'fast-check';
import * as x from 'xstate';

const EVENTS = ['A', 'B', 'C'];
/** Each actor handles only so many events, so that no exchange goes on for ever. */
const FUEL = 14;

const type = fc.constantFrom(...EVENTS);
const target = fc.constantFrom('s0', 's1', 's2', 'end', undefined, undefined, undefined);
const delay = fc.constantFrom(undefined, undefined, 5, 20);
const kind = fc.constantFrom('machine', 'machine', 'machine', 'promise', 'callback', 'reducer');
const verb = fc.constantFrom(
  ...'child child parent parent forward system held raise self cancel'.split(' '),
  ...'spawn spawnChild stop stopHeld emit reply'.split(' '),
);
const action = fc.record({ verb, type, delay, kind, flag: fc.boolean(), rare: fc.nat(40) });
const actions = fc.array(action, { maxLength: 2 });
const transition = fc.record({ target, actions });
const optional = <T>(value: fc.Arbitrary<T>) => fc.option(value, { nil: undefined, freq: 3 });

const state = fc.record({
  entry: actions,
  exit: fc.array(action, { maxLength: 1 }),
  on: fc.tuple(transition, transition, transition),
  after: optional(transition),
  invoke: optional(
    fc.record({
      kind,
      registered: fc.boolean(),
      onDone: transition,
      onError: optional(transition),
      onSnapshot: optional(transition),
    }),
  ),
});

/** The charts of a root, its children and their children. */
export const trees = fc.array(fc.tuple(state, state, state), { minLength: 3, maxLength: 3 });

/** `effects` has the logic for `promise` and `callback`. Each gets a distinct `token` as input. */
export function machineOf(tree, effects, depth = 0) {
  const isLast = depth === tree.length - 1;
  const srcOf = (kind) => (kind === 'machine' && isLast ? 'promise' : kind);
  const input =
    (slot) =>
    ({ context }) => ({ token: `${context.token}/${slot}${context.made}` });
  const count = x.assign({ made: ({ context }) => context.made + 1 });
  const note = x.assign({
    seen: ({ context, event }) => [
      ...context.seen,
      [event.type, event.output ?? event.error?.message ?? event.snapshot?.value ?? null],
    ],
  });

  const actionOf = ({ verb, type, delay, kind, flag, rare }) =>
    x.enqueueActions(({ context, event, enqueue, self, system }) => {
      if (rare === 17) throw new Error('thrown');
      const options = { delay, id: flag ? 'timer' : undefined };
      const send = (to) => to && enqueue.sendTo(to, { type, sender: self }, options);
      const spawned = `spawned${context.made}`;
      if (verb === 'child') send(context.invoked && 'kid');
      if (verb === 'parent' && depth > 0) enqueue.sendParent({ type, sender: self }, options);
      if (verb === 'system') send(system.get(`system${Number(flag)}`));
      if (verb === 'held') send(context.held[0]);
      if (verb === 'reply') send(event.sender);
      if (verb === 'raise') enqueue.raise({ type }, options);
      if (verb === 'self') enqueue(({ self }) => self.send({ type }));
      if (verb === 'cancel') enqueue.cancel('timer');
      if (verb === 'emit') enqueue.emit({ type: `emitted${type}` });
      if (verb === 'stop') enqueue.stopChild(`spawned${context.made - 1}`);
      if (verb === 'stopHeld' && context.held[0]) enqueue.stopChild(context.held[0]);
      if (verb === 'forward' && context.invoked && EVENTS.includes(event.type))
        enqueue(x.forwardTo('kid'));
      if (!verb.startsWith('spawn') || context.made > 4) return;
      enqueue(count);
      const settings = { id: spawned, input: input('s')({ context }), syncSnapshot: flag };
      if (verb === 'spawnChild') enqueue.spawnChild(srcOf(kind), settings);
      else enqueue.assign({ held: ({ spawn }) => [spawn(srcOf(kind), settings), ...context.held] });
    });

  const transitionOf = (given) =>
    given && {
      guard: ({ context }) => context.seen.length < FUEL,
      target: given.target,
      reenter: true,
      actions: [note, ...given.actions.map(actionOf)],
    };
  const stateOf = ({ entry, exit, on, after, invoke }) => ({
    entry: [...entry.map(actionOf), count, x.assign({ invoked: Boolean(invoke) })],
    exit: [...exit.map(actionOf), x.assign({ invoked: false })],
    on: Object.fromEntries(EVENTS.map((type, n) => [type, transitionOf(on[n])])),
    after: after && { 10: transitionOf(after) },
    invoke: invoke && {
      id: 'kid',
      src: srcOf(invoke.kind),
      input: input('i'),
      systemId: invoke.registered ? `system${depth}` : undefined,
      onDone: transitionOf(invoke.onDone),
      onError: transitionOf(invoke.onError),
      onSnapshot: transitionOf(invoke.onSnapshot),
    },
  });

  const actors = {
    ...effects,
    reducer: x.fromTransition((seen, { type }) => [...seen, type], []),
    ...(!isLast && { machine: machineOf(tree, effects, depth + 1) }),
  };
  return x.setup({ actors }).createMachine({
    id: `level${depth}`,
    context: ({ input }) => ({ token: input.token, made: 0, seen: [], held: [], invoked: false }),
    entry: 'started',
    initial: 's0',
    states: {
      ...Object.fromEntries(tree[depth].map((each, n) => [`s${n}`, stateOf(each)])),
      end: { type: 'final' },
    },
    output: ({ context }) => context.seen.length,
  });
}

/** All that can be seen of an actor and its children, as JSON. */
export function describeTree({ status, value, context, output, children = {} }) {
  const held = context?.held?.map((actor) => [actor.id, actor.getSnapshot().status]);
  const below = Object.entries(children).map(([id, actor]) => [
    id,
    describeTree(actor.getSnapshot()),
  ]);
  return { status, value, seen: context?.seen ?? context, held, output, below };
}
