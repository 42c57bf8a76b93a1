/** Short ways to write a machine and to check it. */
import { fromPromise, setup } from 'xstate';
import { check, fromMachine } from 'quorate';

export const never = () => {
  throw new Error('A real effect has run.');
};
export const load = fromPromise(never);
export const end = { type: 'final' };

/** It starts in the first of its states, and may invoke `load`. */
export const chart = (states, more = {}, implementations = {}) =>
  setup({ actors: { load }, ...implementations }).createMachine({
    id: 'm',
    initial: Object.keys(states)[0],
    context: {},
    states,
    ...more,
  });

export const checked = (machine, options = {}, scenario = {}) =>
  check(fromMachine(machine, options), scenario);

export const always = (test) => [{ name: 'claim', always: ({ processes }) => test(processes[0]) }];
