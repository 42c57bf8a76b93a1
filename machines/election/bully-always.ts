/**
 * The Bully algorithm with "on ELECTION, hold an election" taken literally: a process that is
 * already electing challenges everyone above it again.
 *
 * Assumes    reliable channels, no message slower than `maxDelay`, and no recovery
 * Guarantees one coordinator at a time, and in the end the highest live id
 * Costs      (n+3)·2^(n−2) − 2 messages when P1 starts and nobody has crashed
 * Flaw       each further process doubles the cost
 */
import { amend } from '../../packages/core/index.js';
import { bullyTextbook, chart as textbook } from './bully-textbook.js';
import { rules } from './bully.js';

const chart = amend(textbook, {
  id: 'bully-always',
  states: {
    electing: {
      on: {
        ELECTION: {
          description: 'Answers, and challenges every higher id again',
          actions: ['answer', 'challenge'],
        },
      },
    },
  },
});

export const bullyAlways: typeof bullyTextbook = {
  ...bullyTextbook,
  name: 'bully-always',
  machine: rules.createMachine(chart),
  description: 'Bully, holding a new election for every challenge.',
  cost: '(n+3)·2^(n−2) − 2',
  display: { costAssumes: 'P1 starts, none is down and all delays are equal' },
  lesson: {
    flaw: 'Each further process doubles the number of messages.',
    command: 'quorate run bully-always --nodes 8 --start 1 --delay 1',
  },
};
