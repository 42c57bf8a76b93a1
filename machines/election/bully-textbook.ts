/**
 * The Bully algorithm as textbooks give it: a follower believes every announcement.
 *
 * Assumes    reliable channels, no message slower than `maxDelay`, and no recovery
 * Guarantees one coordinator at a time, and in the end the highest live id
 * Costs      n²−n−1 messages when Pn has crashed and P1 notices
 * Flaw       when Pn recovers as another wins, a follower may hear the loser last, and keep it
 */
import { amend } from '../../packages/core/index.js';
import { bully, chart as repaired, follow, rules } from './bully.js';

export const chart = amend(repaired, {
  id: 'bully-textbook',
  states: {
    follower: { on: { COORDINATOR: follow, trust: null } },
    coordinator: { on: { trust: null } },
  },
});

export const bullyTextbook: typeof bully = {
  ...bully,
  name: 'bully-textbook',
  machine: rules.createMachine(chart),
  description: 'Bully, believing whichever announcement comes last.',
  assumptions: ['reliable channels', 'bounded delay', 'no recovery'],
  synchronous: true,
  lesson: {
    flaw: 'After a recovery, a process can follow the wrong leader for ever.',
    command: 'quorate run bully-recovery-race',
  },
};
