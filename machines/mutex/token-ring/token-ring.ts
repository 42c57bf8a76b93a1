/**
 * Le Lann, "Distributed Systems: Towards a Formal Approach", 1977.
 *
 * One token goes round the ring for ever. A process that wants the critical section keeps it for
 * one entry.
 *
 * Assumes    reliable channels, in any order, and no crashes
 * Guarantees mutual exclusion, and entry within one lap
 * Costs      1 message per entry under full load; an idle token moves on without bound
 */
import { defineAlgorithm, predecessorOf } from '../../../packages/core/index.js';
import { ringPositionOf, visiting, visits } from './visits.js';

const machine = visiting.createMachine({ ...visits, id: 'token-ring', context: ringPositionOf });

export const tokenRing = defineAlgorithm({
  name: 'token-ring',
  family: 'mutex',
  machine,
  description: 'One token goes round; whoever has it may enter once.',
  traits: ['token', 'static', 'ring'],
  assumptions: ['reliable channels', 'no crashes'],
  cost: '1 to ∞',
  delays: { entry: '0 to n−1', synchronization: '1 to n−1' },
  endless: true,
  waitsFor: ({ context }) => ({ message: 'TOKEN', from: [predecessorOf(context)] }),
  display: { tokens: ['TOKEN'] },
});
