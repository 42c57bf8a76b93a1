/**
 * `centralized`, with its coordinator chosen by `majority-election` and its grants on a lease.
 *
 * A request and its grant belong to the session in which they were made. When that session ends,
 * as it does when the coordinator changes, the holder leaves and a waiter asks again. A new
 * coordinator grants nothing until all older sessions are over. Tokens count up from its term,
 * among numbers that a majority has secured, so the next term is above them all.
 *
 * Assumes    what `majority-election` assumes
 * Guarantees mutual exclusion, tokens that only rise, and entry in the order in which requests
 *            reach the coordinator, through crashes, pauses, partitions and lost messages
 * Costs      3 messages per entry, beside 4(n−1) per heartbeat
 */
import { defineAlgorithm } from '../../../packages/core/index.js';
import { leaseOption } from '../../election/majority/leases.js';
import { electionMessages } from '../../election/majority/rules.js';
import { election, termsRise } from '../../election/majority/majority-election.js';
import * as central from '../centralized.js';
import { lockContext, lockMessages, ROUNDS_PER_REPEAT, rules } from './rules.js';
import { registry, session, sessionMessages } from './sessions.js';

const { idle, wanting, held } = central.client.states;
const { free, taken } = central.arbiter.states;

const client = rules.state({
  ...central.client,
  on: { GRANT: { description: 'No longer wants it', guard: 'isUnwanted', actions: 'giveBack' } },
  states: {
    idle: {
      ...idle,
      entry: 'forgetWish',
      on: {
        acquire: [
          {
            description: 'Has nobody to ask',
            guard: 'hasNoSession',
            actions: 'noteWish',
            target: 'stranded',
          },
          { ...idle.on.acquire, actions: ['noteWish', 'request'] },
        ],
      },
    },
    stranded: {
      tags: 'wanting',
      description: 'Waits for a session',
      always: { ...idle.on.acquire, guard: 'hasSession' },
      on: { cancel: { description: 'Gives up', target: 'idle' } },
    },
    wanting: {
      ...wanting,
      on: {
        GRANT: { ...wanting.on.GRANT, guard: 'isForOurClaim', actions: 'noteToken' },
        DENIED: {
          description: 'Would not wait, so gives up',
          guard: 'isForOurClaim',
          actions: 'dropClaim',
          target: 'idle',
        },
        cancel: { description: 'Withdraws the request', actions: 'release', target: 'idle' },
        HEARTBEAT: {
          description: 'Repeats the request, in case it was lost',
          guard: 'isTimeToAskAgain',
          actions: 'request',
        },
      },
      always: {
        description: 'Must ask again',
        guard: 'sessionHasEnded',
        actions: 'dropClaim',
        target: 'stranded',
      },
    },
    held: {
      ...held,
      always: {
        description: 'Has lost the lock',
        guard: 'sessionHasEnded',
        actions: 'dropClaim',
        target: 'idle',
      },
    },
  },
});

/** Requests that do not join the queue. */
const screening = [
  { description: 'Ignores a repeat, or a request from an ended session', guard: 'isStaleOrKnown' },
  { description: 'Refuses one that would not wait', guard: 'wouldHaveToWait', actions: 'deny' },
] as const;

const enqueue = { description: 'Queues the request', actions: 'enqueue' } as const;

const arbiter = rules.state({
  ...central.arbiter,
  on: { RELEASE: { description: 'Takes a waiter out of the queue', actions: 'withdraw' } },
  always: {
    description: 'Drops waiters whose session has ended',
    guard: 'waiterHasExpired',
    actions: 'dropExpiredWaiters',
  },
  states: {
    free: {
      ...free,
      entry: 'forgetGrant',
      on: { REQUEST: [...screening, { ...enqueue, guard: 'mayNotGrant' }, free.on.REQUEST] },
      always: {
        description: 'Grants the head of the queue',
        guard: 'mayGrantNext',
        actions: ['admitNext', 'grant'],
        target: 'taken',
      },
    },
    taken: {
      ...taken,
      on: {
        ...taken.on,
        REQUEST: [...screening, enqueue],
        ACK: {
          description: 'Repeats the grant, in case it or its release was lost',
          guard: 'isTimeToRemindHolder',
          actions: 'repeatGrant',
        },
      },
      always: {
        description: "Takes it back, as the holder's session has ended",
        guard: 'holderHasExpired',
        actions: 'vacate',
        target: 'free',
      },
    },
  },
});

const machine = rules.createMachine({
  id: 'elected-lock',
  context: lockContext,
  type: 'parallel',
  states: { election, session, registry, client, arbiter },
});

export const electedLock = defineAlgorithm({
  name: 'elected-lock',
  family: 'mutex',
  machine,
  description: 'A central queue at an elected coordinator, with leases and fencing tokens.',
  traits: ['permission', 'dynamic', 'lease'],
  assumptions: ['a majority is up', 'clocks drift by at most 5%'],
  cost: '3',
  delays: { entry: '2', synchronization: '2' },
  options: {
    lease: leaseOption,
    repeatEvery: {
      description: `Heartbeats between repeats of a request or a grant: ${ROUNDS_PER_REPEAT}, or 0 for no repeats.`,
      accepts: 'integer',
    },
  },
  durable: ['highest', 'session'],
  properties: [
    termsRise,
    {
      name: 'tokens-rise',
      description: "Each holder's token is above every earlier holder's.",
      rising: ({ context, tags }) => (tags.has('held') ? context.token : undefined),
    },
  ],
  waitsFor({ context: { leader, members }, tags }) {
    if (!tags.has('wanting')) return undefined;
    return leader === null
      ? { message: 'VOTE', from: members }
      : { message: 'GRANT', from: [leader] };
  },
  endless: true,
  punctual: true,
  bounds: { highest: 300, round: 10 },
  deadlines: ['lease', 'roundTrip'],
  messages: [...electionMessages, ...sessionMessages, ...lockMessages],
  perSection: {
    regions: ['client', 'arbiter'],
    keys: ['claim', 'ifAvailable', 'token', 'holder', 'granted', 'queue'],
    wakeOn: ['openSession', 'sessions', 'granting', 'secured'],
  },
});
