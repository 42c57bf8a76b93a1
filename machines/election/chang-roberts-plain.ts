/**
 * Chang-Roberts without the participant flag: every process sends on the smaller of the id that it
 * receives and its own, and nobody discards anything.
 *
 * Assumes    reliable channels, in any order, and no crashes
 * Guarantees nobody ever names a wrong leader, and in the end all name the smallest id
 * Costs      (5n²−n)/2 messages when all start, in any ring order
 * Flaw       every initiator's election runs to its end, so the winner wins n times
 */
import { amend } from '../../packages/core/index.js';
import { chart as flagged } from './chang-roberts-flag-on-initiate.js';
import { changRoberts, passOn, replace, rules, start, win } from './chang-roberts.js';

const chart = amend(flagged, {
  id: 'chang-roberts-plain',
  states: {
    follower: { description: 'Follows the leader, if it knows one' },
    electing: {
      description: 'Has started an election, and waits for the result',
      on: { elect: start, ELECTION: [win, passOn, replace] },
    },
    coordinator: { description: 'Has the smallest id' },
  },
});

export const changRobertsPlain: typeof changRoberts = {
  ...changRoberts,
  name: 'chang-roberts-plain',
  machine: rules.createMachine(chart),
  description: 'Chang-Roberts that never discards a message.',
  assumptions: ['reliable channels', 'no crashes'],
  cost: '2n to (5n²−n)/2',
  lesson: {
    flaw: 'No election is ever dropped: four initiators cost 38 messages where 14 would do.',
    command: 'quorate run chang-roberts-38',
  },
};
