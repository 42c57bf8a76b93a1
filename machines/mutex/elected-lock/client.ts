/** The side of the lock that asks. Its state is that of its furthest claim. */
import { not } from '../../../packages/core/authoring/guards.js';
import { clientRules } from './claims.js';

const enter = {
  description: 'Enters',
  guard: 'answersOurRequest',
  actions: 'noteToken',
  target: 'held',
} as const;

const done = { description: 'Has no caller left', guard: 'hasNoClaim', target: 'idle' } as const;

export const client = clientRules.state({
  description: 'Asks for the critical section',
  initial: 'idle',
  on: {
    acquire: { description: 'Asks for one more caller', actions: 'request' },
    release: { description: 'Ends a claim and says so', actions: 'release' },
    cancel: { description: 'Withdraws a request', actions: 'release' },
    GRANT: [
      { description: 'Has been heard', guard: 'answersOurReport', actions: 'noteReported' },
      { description: 'No longer wants it', guard: 'isUnwanted', actions: 'giveBack' },
    ],
    DENIED: {
      description: 'Would not wait, so gives up',
      guard: 'answersOurRequest',
      actions: 'dropClaim',
    },
    STOLEN: { description: 'Learns that another has taken it', actions: 'markRevoked' },
  },
  always: [
    {
      description: 'Has left, so lets the lock move on',
      guard: 'hasOverstayed',
      actions: 'abandonClaims',
    },
    {
      description: 'Tells a new session what it holds and awaits',
      guard: 'hasUnsentClaim',
      actions: 'sendClaims',
    },
  ],
  states: {
    idle: {
      tags: 'idle',
      description: 'Does not want the critical section',
      on: {
        acquire: { description: 'Asks the coordinator', actions: 'request', target: 'wanting' },
      },
    },
    wanting: {
      tags: 'wanting',
      description: 'Waits for the grant',
      on: { GRANT: enter },
      always: [
        done,
        { description: 'Has nobody to ask', guard: 'hasNoSession', target: 'stranded' },
      ],
    },
    stranded: {
      tags: 'wanting',
      description: 'Waits for a session',
      always: [done, { description: 'Can ask again', guard: 'hasSession', target: 'wanting' }],
    },
    held: {
      tags: 'held',
      description: 'Is in the critical section',
      on: {
        GRANT: enter,
        release: {
          description: 'Leaves and says so',
          guard: 'endsOnlyClaim',
          actions: 'release',
          target: 'idle',
        },
      },
      always: [
        {
          description: 'Has let its lease run out',
          guard: 'leaseHasEnded',
          actions: 'markLost',
          target: 'lost',
        },
        { description: 'Holds it no longer', guard: 'holdsNone', target: 'lost' },
      ],
    },
    lost: {
      tags: 'lost',
      description: 'Is still at work, though another may have entered',
      on: { GRANT: enter },
      always: { description: 'Has ended that work', guard: not('hasLost'), target: 'wanting' },
    },
  },
});
