/**
 * The side of the lock that grants. Only the coordinator's is ever asked.
 *
 * It serves one queue in order, as Web Locks does. A reader behind a waiting writer waits too, so
 * readers cannot starve a writer.
 */
import { and } from '../../../packages/core/authoring/guards.js';
import { arbiterRules } from './grants.js';

const followPass = {
  description: 'Notes that the lock was passed on',
  guard: 'hasPassedItOn',
  actions: 'followPass',
} as const;

export const arbiter = arbiterRules.state({
  description: "The coordinator's side",
  initial: 'free',
  on: {
    REQUEST: { description: 'Queues the request', guard: 'isNewRequest', actions: 'enqueue' },
    RELEASE: { description: 'Takes a waiter out of the queue', actions: 'withdraw' },
    HOLDING: [
      { description: 'Ignores a report from an ended session', guard: 'isOutdatedReport' },
      {
        description: 'Takes over a grant that was passed on',
        guard: 'wasPassedTheLock',
        actions: ['catchUp', 'adoptHolder'],
      },
      { description: 'Says that it was stolen', guard: 'wasStolen', actions: 'sayStolen' },
      { description: 'Takes over a grant from an earlier session', actions: 'adoptHolder' },
    ],
    INSIDE: [
      {
        description: 'Learns who was passed the lock',
        guard: 'wasPassedTheLock',
        actions: 'catchUp',
      },
      {
        description: 'Learns that a kept lock is in use',
        guard: 'isFromHolder',
        actions: 'noteInside',
      },
    ],
    settle: {
      description: 'Asks whether the lock is in use',
      guard: 'mayBeKept',
      actions: 'recall',
    },
  },
  always: [
    {
      description: 'Drops the holders and waiters whose session has ended',
      guard: 'hasExpiredEntry',
      actions: 'dropExpired',
    },
    { description: 'Refuses one that would not wait', guard: 'mustDeny', actions: 'deny' },
    {
      description: 'Takes the lock away for one that steals',
      guard: 'nextSteals',
      actions: ['evictHolders', 'grantNext'],
    },
  ],
  states: {
    free: {
      description: 'Has no grant out',
      on: {
        REQUEST: [
          {
            description: 'Grants at once, and lets the process keep the lock',
            guard: and(['continuesStreak', 'mayGrantAtOnce']),
            actions: 'grantToKeep',
            target: 'taken',
          },
          {
            description: 'Grants at once',
            guard: 'mayGrantAtOnce',
            actions: 'grantAtOnce',
            target: 'taken',
          },
        ],
      },
      always: [
        {
          description: 'Grants the head of the queue',
          guard: 'mayGrantNext',
          actions: 'grantNext',
          target: 'taken',
        },
        { description: 'Has learnt of a holder', guard: 'hasHolder', target: 'taken' },
      ],
    },
    taken: {
      description: 'Has granted the critical section',
      initial: 'granted',
      on: {
        RELEASE: [
          { ...followPass, target: '.passed' },
          {
            description: 'Learns that a waiter has been in and out',
            guard: 'wasPassedTheLock',
            actions: ['catchUp', 'vacate'],
          },
          {
            description: 'Grants the head of the queue',
            guard: 'passesToNext',
            actions: 'passOn',
          },
          {
            description: 'Forgets a reader',
            guard: and(['hasManyHolders', 'isFromHolder']),
            actions: 'vacate',
          },
          {
            description: 'Takes the lock back',
            guard: 'isFromHolder',
            actions: 'vacate',
            target: 'free',
          },
        ],
      },
      always: [
        {
          description: 'Grants the next, or lets one more reader in',
          guard: 'mayGrantNext',
          actions: 'grantNext',
        },
        { description: 'Has the lock back', guard: 'hasNoHolder', target: 'free' },
        { description: 'Asks for a kept lock back', guard: 'isKeptFromWaiter', actions: 'recall' },
        {
          description: 'Tells the last in line who is next',
          guard: 'mayNameNext',
          actions: 'nameNext',
        },
      ],
      states: {
        granted: { description: 'Has sent the grant itself' },
        passed: {
          description: 'Relies on a PASS, which may be lost',
          on: { RELEASE: followPass },
          after: {
            beat: {
              description: 'Sends the grant itself',
              actions: 'repeatGrants',
              target: 'granted',
            },
          },
        },
      },
    },
  },
});
