import fc from 'fast-check';
import { createMachine, enqueueActions } from 'xstate';
import type { Algorithm } from 'quorate';

const STATES = ['a', 'b', 'c'] as const;
const EVENTS = ['go', 'X', 'Y', 'suspect'] as const;

const rule = fc.record({
  target: fc.option(fc.constantFrom(...STATES), { nil: undefined, freq: 2 }),
  remembers: fc.boolean(),
  outputs: fc.constantFrom(false, false, false, true),
  to: fc.constantFrom('nobody', 'nobody', 'sender', 'remembered', 'others'),
  type: fc.constantFrom('X', 'Y'),
});
type Rule = ReturnType<typeof rule.generate>['value'];
const rules = fc.array(rule, { minLength: 12, maxLength: 12 });

/** A message is answered only so often, unless the protocol is `endless`. */
function machineOf(
  list: Rule[],
  { hops = 2, endless = false, detector = false, odd = 0, deaf = [] as string[], timeout = 0 },
) {
  const transition = ({ target, remembers, outputs, to, type }: Rule, isFirst: boolean) => ({
    target,
    actions: enqueueActions(({ context, event, enqueue }) => {
      const left = event.left ?? hops;
      const receivers: Record<string, number[]> = {
        sender: event.from ? [event.from] : [],
        remembered: context.last ? [context.last] : [],
        others: context.others,
      };
      const isEcho = endless && to === 'sender';
      // The odd one out keeps quiet in one case, which spoils the symmetry only deep in a run.
      const isQuiet = left === 0 || (context.id === odd && context.last !== 0 && type === 'Y');
      for (const id of isQuiet ? [] : (receivers[isFirst ? 'others' : to] ?? []))
        enqueue.emit({ type: 'send', to: id, message: { type, left: isEcho ? left : left - 1 } });
      if (remembers && event.from) enqueue.assign({ last: event.from });
      if (outputs) enqueue.emit({ type: 'said', what: type });
    }),
  });
  const state = (name: string, nth: number) => ({
    tags: name,
    // Whether an answer comes before this timeout depends on the delays.
    after:
      timeout && name === 'b' ? { [timeout]: transition({ ...list[7], target: 'c' }, false) } : {},
    on: Object.fromEntries(
      EVENTS.filter((type) => detector || type !== 'suspect')
        .filter((type) => name !== 'c' || !deaf.includes(type))
        .map((type, at) => [
          type,
          transition(list[nth * EVENTS.length + at], type === 'go' && name !== 'b'),
        ]),
    ),
  });
  return createMachine({
    context: ({ input }) => ({
      id: input?.id,
      last: 0,
      others: input?.roles[input.role === 'hub' ? 'leaf' : 'hub'],
    }),
    initial: 'a',
    states: Object.fromEntries(STATES.map((name, nth) => [name, state(name, nth)])),
  });
}

/** A hub and leaves with random rules. They keep each other's ids, and the leaves are mostly alike. */
const randomProtocol = ({ timed = false } = {}) =>
  fc
    .record({
      timeout: timed ? fc.constantFrom(1, 3, 7) : fc.constant(0),
      hub: rules,
      leaf: rules,
      hops: fc.integer({ min: 2, max: 3 }),
      endless: fc.constantFrom(false, false, true),
      detector: fc.constantFrom(false, false, true),
      // What the last state ignores.
      deaf: fc.constantFrom([], ['X'], ['X', 'Y'], [...EVENTS]),
      odd: fc.constantFrom(0, 0, 3),
    })
    .map(({ hub, leaf, ...shape }): Algorithm => ({
      name: 'random',
      family: { name: 'random', request: 'go' },
      roles: {
        hub: { machine: machineOf(hub, shape), count: 1 },
        leaf: { machine: machineOf(leaf, shape), count: 2 },
      },
      monitors: {
        said: { initial: '', on: { said: (seen, { what }) => `${seen}${what}`.slice(-2) } },
      },
    }));

const SEED = Number(process.env.SEED ?? 1);

/** Seeded protocols, each with its requests and faults. */
export const cases = (seed: number, numRuns: number, timed = false) =>
  fc.sample(
    fc.record({
      algorithm: randomProtocol({ timed }),
      load: fc.constantFrom(
        { requests: [1, 0, 0] },
        { requests: [0, 1, 1] },
        { requests: [1, 1, 1] },
        { requests: [2, 1, 0] },
        { requests: [1, 0, 0, 0], nodes: { leaf: 3 } },
        { requests: [0, 1, 1, 1], nodes: { leaf: 3 } },
      ),
      faults: fc.constantFrom(
        ...[{}, {}, { reorder: true }, { loss: 1 }, { duplicate: 1 }, { loss: 1, reorder: true }],
        ...[{ crash: 1 }, { 'crash:P2': 1 }, { restart: 1 }, { pause: 1 }, { partition: 1 }],
      ),
    }),
    { seed: SEED + seed, numRuns },
  );
