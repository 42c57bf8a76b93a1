/** Random machines that make, share, copy, change and compare values of many kinds. */
import fc from 'fast-check';
import { assign, createMachine, type AnyStateMachine } from 'xstate';

/* eslint-disable @typescript-eslint/no-explicit-any -- These machines hold anything. */
class Offline extends Error {}
class Forbidden extends Error {}
class Box {
  constructor(public item: unknown) {}
}
class Client {
  #secret = 1;
  read(): number {
    return this.#secret;
  }
}

const CONSTANT = { n: 0 };
const SAME = [CONSTANT, () => 1, () => 1, new Client(), new Client(), undefined, NaN, 0, -0, 0n];

/** Each makes a value, from the one in another slot. */
const MAKERS: ((other: any) => unknown)[] = [
  ...SAME.map((value) => () => value),
  () => ({ n: 0 }),
  () => ({ n: 0 }),
  () => new Offline('no'),
  () => new Forbidden('no'),
  () => new Date(0),
  () => new Set([0]),
  ...Array(5).fill((other: any) => other),
  ...Array(2).fill((other: any) => (other?.constructor === Object ? { ...other } : other)),
  (other) => new Box(other),
  (other) => new Map([['item', other]]),
  (other) => new Set([other]),
  (other) => [other],
  (other) => inside(other),
  (other) => (other instanceof Set ? other.add(1) : other),
  (other) => (other instanceof Box ? Object.assign(other, { item: other }) : other),
  (other) => (other instanceof Date ? (other.setTime(1), other) : other),
];

const inside = (value: any): unknown =>
  value instanceof Box ? value.item : value?.values?.().next().value;

/** All that the tests of a machine can tell about two values. It shares nothing with the checker's keys. */
const describe = (a: any, b: any): string =>
  JSON.stringify([
    [a, b].map((value) => [
      value?.constructor?.name,
      value?.size,
      value?.getTime?.(),
      SAME.findIndex((each) => Object.is(each, value)),
    ]),
    Object.is(a, b),
    Object.is(inside(a), b),
    Object.is(a, inside(b)),
  ]);

export const observed = ({ a, b, steps, isConstant }: any): string =>
  `${steps} ${isConstant} ${describe(a, b)}`;

const slot = fc.constantFrom('a', 'b');
const action = fc.record({ to: slot, from: slot, maker: fc.nat(MAKERS.length - 1) });

/** The actions of each event. */
export const valueCharts = fc.array(fc.array(action, { minLength: 1, maxLength: 2 }), {
  minLength: 3,
  maxLength: 3,
});

export const STEPS_MAX = 4;

export function machineOf(chart: { to: string; from: string; maker: number }[][]): AnyStateMachine {
  const transitions = chart.map((actions) => ({
    guard: ({ context }: any) => context.steps < STEPS_MAX,
    actions: [
      ...actions.map(({ to, from, maker }) =>
        assign({ [to]: ({ context }: any) => MAKERS[maker](context[from]) }),
      ),
      assign(({ context }: any) => ({
        steps: context.steps + 1,
        isConstant: context.a === CONSTANT,
      })),
    ],
  }));
  const context = (): object => ({ a: { n: 0 }, b: new Box(1), steps: 0, isConstant: false });
  return createMachine({ context, on: { ...transitions } } as any);
}
