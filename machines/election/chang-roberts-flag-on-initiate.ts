/**
 * Chang-Roberts in which only starting makes a participant. A process that has merely passed an id
 * on may still start an election, and sends its own id again for each larger one that it meets.
 *
 * Assumes    reliable FIFO channels, and no crashes
 * Guarantees nobody ever names a wrong leader, and in the end all name the smallest id
 * Costs      as `chang-roberts` when all start together, and more when some start late
 */
import { amend } from '../../packages/core/index.js';
import { changRoberts, passOn, replace, rules, chart as standard, win } from './chang-roberts.js';

export const chart = amend(standard, {
  id: 'chang-roberts-flag-on-initiate',
  states: {
    follower: { on: { ELECTION: [win, passOn, replace] } },
    coordinator: { on: { ELECTION: [win, replace] } },
  },
});

export const changRobertsFlagOnInitiate: typeof changRoberts = {
  ...changRoberts,
  name: 'chang-roberts-flag-on-initiate',
  machine: rules.createMachine(chart),
  description: 'Chang-Roberts in which only an initiator discards larger ids.',
};
