import fc from 'fast-check';
import { assign, createMachine, enqueueActions } from 'xstate';
import type { Algorithm } from 'quorate';

const STATES = ['idle', 'wanting', 'held'] as const;
const TYPES = ['A', 'B'] as const;

const sending = fc.record({
  type: fc.constantFrom(...TYPES),
  hops: fc.integer({ min: 1, max: 2 }),
});

/** A message makes a process send at most one, so channels stay short. */
const rule = (sendsMax: number, targets: readonly string[]) =>
  fc.record({
    target: fc.option(fc.constantFrom(...targets), { nil: undefined, freq: 3 }),
    flips: fc.boolean(),
    sends: fc.array(sending, { maxLength: sendsMax }),
  });
type Rule = ReturnType<typeof rule> extends fc.Arbitrary<infer R> ? R : never;

function toTransition({ target, flips, sends }: Rule) {
  const send = enqueueActions(({ context: { id, size }, enqueue }) => {
    for (const { type, hops } of sends) {
      const to = ((id - 1 + Math.min(hops, size - 1)) % size) + 1;
      enqueue.emit({ type: 'send', to, message: { type } });
    }
  });
  return {
    target,
    actions: flips ? [assign(({ context }) => ({ bit: 1 - context.bit })), send] : [send],
  };
}

/** Small mutexes with random rules. Most are wrong, in every way that there is. */
export const randomMutex = ({ timers = false, scale = 1 } = {}) =>
  fc
    .record({
      acquire: rule(2, STATES),
      release: rule(1, STATES),
      // Per state and message: the rule if the bit is set, and the rule if it is not.
      receive: fc.array(rule(1, STATES), { minLength: 12, maxLength: 12 }),
      timeout: rule(1, STATES),
      // A second timer makes a holder leave by itself.
      lease: timers ? fc.option(fc.integer({ min: 1, max: 4 })) : fc.constant(null),
      delay: fc.integer({ min: 1, max: 3 }),
    })
    .map(({ acquire, release, receive, timeout, lease, delay }): Algorithm => {
      const rules = receive.map(toTransition);
      const guard = ({ context }: { context: { bit: number } }) => context.bit === 1;
      const state = (name: string, on: object) => ({
        tags: name,
        on: {
          ...on,
          ...Object.fromEntries(
            TYPES.map((type) => [type, [{ guard, ...rules.pop() }, rules.pop()]]),
          ),
        },
      });
      const machine = createMachine({
        context: ({ input }) => ({ id: input?.id, size: input?.members.length, bit: 0 }),
        initial: 'idle',
        states: {
          idle: state('idle', { acquire: { ...toTransition(acquire), target: 'wanting' } }),
          wanting: {
            ...state('wanting', {}),
            after: timers ? { [delay * scale]: toTransition(timeout) } : {},
          },
          held: {
            ...state('held', { release: { ...toTransition(release), target: 'idle' } }),
            after: timers && lease ? { [lease * scale]: 'idle' } : {},
          },
        },
      });
      return { name: 'random', family: 'mutex', machine };
    });
