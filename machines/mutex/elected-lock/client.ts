/** The side of the lock that asks. Its state is that of its furthest claim. */
import { and, not } from '../../../packages/core/authoring/guards.js';
import { keepingRules } from './keeping.js';

const enter = {
  description: 'Enters',
  guard: 'answersOurRequest',
  actions: 'noteToken',
  target: 'held',
} as const;

const entries = {
  GRANT: enter,
  PASS: { ...enter, description: 'Enters straight after the last holder', guard: 'isOurTurn' },
} as const;

const passOn = {
  description: 'Leaves, and passes the lock to the next',
  guard: 'knowsSuccessor',
  actions: 'passOnDirectly',
} as const;

const done = { description: 'Has no caller left', guard: 'hasNoClaim', target: 'idle' } as const;

const keeping = keepingRules.state({
  id: 'keeping',
  description: 'Has a lock that nobody else wants',
  initial: 'using',
  on: {
    acquire: {
      description: 'Needs the queue for this caller',
      actions: ['stopKeeping', 'request'],
    },
    RECALL: { description: 'Is asked for it', guard: 'recallsKeptLock', actions: 'stopKeeping' },
    settle: { description: 'Lets the coordinator know', actions: 'stopKeeping' },
  },
  after: {
    keep: [
      {
        description: 'Has used it lately',
        guard: and(['hasUsedKeptLock', 'hasNoClaim']),
        actions: 'noteUnused',
        target: '#keeping.unused',
        reenter: true,
      },
      {
        description: 'Is using it again',
        guard: 'hasUsedKeptLock',
        actions: 'noteUnused',
        target: '#keeping.using',
        reenter: true,
      },
      { description: 'Has had no new caller', actions: 'stopKeeping' },
    ],
  },
  always: [
    {
      description: 'Holds it for this caller only',
      guard: and([not('mayKeep'), 'hasEntered']),
      actions: 'forgetKeptLock',
      target: 'held',
    },
    {
      description: 'Keeps it no longer',
      guard: not('mayKeep'),
      actions: 'forgetKeptLock',
      target: 'wanting',
    },
  ],
  states: {
    using: {
      tags: 'held',
      description: 'Is in the critical section',
      on: {
        release: {
          description: 'Leaves, and tells nobody',
          guard: 'endsOnlyClaim',
          actions: 'endClaim',
          target: 'unused',
        },
        cancel: {
          description: 'Does not want it after all',
          guard: 'endsOnlyClaim',
          actions: 'endClaim',
          target: 'unused',
        },
      },
    },
    unused: {
      tags: 'idle',
      description: 'Does not want the critical section',
      on: {
        acquire: {
          description: 'Enters with a spare token',
          guard: 'isExclusive',
          actions: 'useSpareToken',
          target: 'using',
        },
      },
    },
  },
});

export const client = keepingRules.state({
  description: 'Asks for the critical section',
  initial: 'idle',
  on: {
    acquire: { description: 'Asks for one more caller', actions: 'request' },
    release: [passOn, { description: 'Ends a claim and says so', actions: 'release' }],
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
    STOLEN: [
      { description: 'Must now wait for the thief', guard: 'stillWaits', actions: 'voidToken' },
      { description: 'Learns that another has taken it', actions: 'markRevoked' },
    ],
    NEXT: { description: 'Learns who is next', guard: 'isForOurClaim', actions: 'noteSuccessor' },
    RECALL: [
      { description: 'No longer has it', guard: 'isUnwanted', actions: 'giveBack' },
      { description: 'Is still inside', guard: 'isInside', actions: 'sayInside' },
    ],
    settle: { description: 'Reports a lock that it was passed', actions: 'reportPassed' },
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
      on: {
        ...entries,
        GRANT: [
          {
            description: 'Enters, and may keep the lock',
            guard: and(['offersKeeping', 'answersOurRequest']),
            actions: ['noteToken', 'startKeeping'],
            target: 'keeping',
          },
          enter,
        ],
      },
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
        ...entries,
        release: [
          { ...passOn, guard: and(['endsOnlyClaim', 'knowsSuccessor']), target: 'idle' },
          {
            description: 'Leaves and says so',
            guard: 'endsOnlyClaim',
            actions: 'release',
            target: 'idle',
          },
        ],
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
    keeping,
    lost: {
      tags: 'lost',
      description: 'Is still at work, though another may have entered',
      on: entries,
      always: { description: 'Has ended that work', guard: not('hasLost'), target: 'wanting' },
    },
  },
});
