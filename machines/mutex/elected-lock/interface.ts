/** How a deployed node reads the lock. It knows nothing else of the context. */
import type { Leases } from '../../../packages/core/index.js';
import * as election from '../../election/leases.js';
import type { Context } from './lock.js';
import { mayBeKeeping } from './queue.js';
import { isGranting } from './registry.js';
import { openSessionOf } from './sessions.js';

export const leases: Leases<Context> = {
  ...election.leases,
  // A link loses nothing without saying so, so the chart need not repeat itself.
  input: (leaseMs) => ({ ...election.leases.input(leaseMs), repeatEvery: 0 }),
  locks: {
    session: (context) => openSessionOf(context) || (context.active ? 0 : undefined),
    hasLeft: ({ hasLeft }) => hasLeft,
    claims: ({ claims }) => claims,
    hasNews: ({ kept, claims }) => kept !== null || claims.some(({ passed }) => passed),
    clients: ({ clients = null }) => clients,
    isGranting,
    record(context) {
      const keeper = context.holders.find(mayBeKeeping);
      if (!keeper) return context;
      return keeper.recalled ? 'settling' : 'unsettled';
    },
  },
};
