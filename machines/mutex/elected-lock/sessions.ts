/**
 * The client's side of sessions. One lease per process covers all its requests and grants.
 *
 * The lease runs on while the coordinator changes. The process tells the new one what it holds, and
 * only then asks it to renew.
 */
import { and, not } from '../../../packages/core/authoring/guards.js';
import { protocol, type ProcessInput } from '../../../packages/core/index.js';
import {
  counterFloor,
  type LeaderContext,
  type LeaderEvent,
  type WitnessMessage,
} from '../../election/leases.js';
import { leaseRules, type Handover, type LeaseContext, type LeaseEvent } from './lease.js';

export type SessionMessage =
  | { type: 'RENEW'; term: number; session: number; renewal: number }
  | { type: 'RENEWED'; session: number; renewal: number }
  | Handover
  | WitnessMessage;

export const sessionMessages: SessionMessage[] = [
  { type: 'RENEW', term: 0, session: 0, renewal: 0 },
  { type: 'RENEWED', session: 0, renewal: 0 },
  { type: 'HANDOVER', term: 0, ids: [] },
  { type: 'PROBE', term: 0, session: 0, renewal: 0, attempt: 0 },
  { type: 'VOUCH', round: 0, session: 0, renewal: 0, attempt: 0 },
];

export type SessionEvent =
  /** Give up everything within a lease. */
  | { type: 'leave' }
  /** Open a session, though there is no request yet. */
  | { type: 'attend' }
  | LeaseEvent;

export interface SessionContext extends LeaseContext {
  /** Whether the process wants a session. In an open group it has none until its first request. */
  active: boolean;
  /** The number of the latest session, and the term that it belongs to, or 0 if it has ended. */
  session: number;
  sessionTerm: number;
  /** The round of heartbeats in which the process last asked. */
  renewal: number;
  /** How many of its grants this session has yet to hear of. */
  unreported: number;
  hasLeft: boolean;
  /** Messages about locks are repeated once in so many renewals, or never if this is 0. */
  repeatEvery: number;
  renewalsToRepeat: number;
}

export const ROUNDS_PER_REPEAT = 4;

export function sessionContext(input: ProcessInput & { repeatEvery?: number }): SessionContext {
  const { stored, startedAt, roles, repeatEvery = ROUNDS_PER_REPEAT } = input;
  return {
    active: roles?.register === undefined,
    session: counterFloor(stored?.session, startedAt),
    sessionTerm: 0,
    renewal: 0,
    lease: null,
    renewedIn: 0,
    roster: null,
    holdings: 0,
    unreported: 0,
    hasLeft: false,
    repeatEvery,
    renewalsToRepeat: repeatEvery + 1,
  };
}

/** The session's number once the coordinator has confirmed it, or else 0. */
export const openSessionOf = ({ lease, session, sessionTerm }: SessionContext): number =>
  sessionTerm !== 0 && lease?.session === session ? session : 0;

export const hasLease = ({ lease }: SessionContext): boolean => lease !== null;
export const hasReportedAll = ({ unreported }: SessionContext): boolean => unreported === 0;
export const isRepeating = ({ renewalsToRepeat }: SessionContext): boolean =>
  renewalsToRepeat === 0;

export const sessionRules = protocol<{
  messages: SessionMessage;
  context: LeaderContext & SessionContext;
  events: LeaderEvent | SessionEvent;
}>()
  .include(leaseRules)
  .define({
    guards: {
      termIsOver: ({ context }) => context.leader === null || context.term !== context.sessionTerm,
      needsSession: ({ context: { id, leader, active } }) =>
        leader !== null && (active || leader === id),
      isNewRound: ({ context }) => context.round > context.renewal,
      hasReportedAll: ({ context }) => hasReportedAll(context),
    },
    actions: {
      numberSession({ context }) {
        context.session++;
        context.sessionTerm = context.term;
        context.unreported = context.holdings;
        if (context.term === context.lease?.term) return;
        // Once another coordinator has heard from this process it may grant, and the roster is old.
        if (context.lease) context.lease.term = context.renewedIn = 0;
        if (context.leader !== context.id) context.roster = null;
      },
      renew({ context, send }) {
        const { term, session, round: renewal, repeatEvery } = context;
        context.renewal = renewal;
        send(context.leader!, { type: 'RENEW', term, session, renewal });
        if (repeatEvery > 0)
          context.renewalsToRepeat = (context.renewalsToRepeat || Math.max(2, repeatEvery)) - 1;
      },
      takeLease({ context, raise }) {
        const { leader, term, session } = context;
        context.lease = { grantor: leader!, term, session, attempt: 0, vouchers: [], missed: 0 };
        context.renewedIn = context.renewal;
        raise({ type: 'renewed' });
      },
      closeSession({ context }) {
        context.sessionTerm = context.renewal = 0;
        context.renewalsToRepeat = context.repeatEvery + 1;
      },
      activate({ context }) {
        context.active = true;
      },
      noteLeft({ context }) {
        context.hasLeft = true;
      },
    },
  })
  .upon('RENEWED', {
    guards: {
      isForThisRenewal: ({ context, event }) =>
        event.session === context.session && event.renewal === context.renewal,
    },
  });

export const session = sessionRules.state({
  description: "The process's dealings with the coordinator",
  initial: 'closed',
  on: { attend: { description: 'Wants a session', actions: 'activate' } },
  states: {
    closed: {
      description: 'Knows no coordinator, or needs none',
      entry: 'closeSession',
      always: {
        description: 'Starts a new session',
        guard: 'needsSession',
        actions: 'numberSession',
        target: 'attached',
      },
    },
    attached: {
      description: 'Deals with one coordinator in one term',
      initial: 'reporting',
      always: { description: 'Has lost its coordinator', guard: 'termIsOver', target: 'closed' },
      on: {
        suspect: {
          description: 'May have lost messages',
          guard: 'isOurCoordinator',
          target: 'closed',
        },
        lapsed: { description: 'May have been given up', target: 'closed' },
      },
      // XState tries a child's transitions before its parent's, so these must test the term too.
      states: {
        reporting: {
          description: 'Waits until the coordinator knows all that it holds',
          always: {
            description: 'Has been heard',
            guard: and(['hasReportedAll', not('termIsOver')]),
            target: 'asking',
          },
        },
        asking: {
          description: "Waits for the coordinator's answer",
          entry: 'renew',
          on: {
            RENEWED: {
              description: 'Starts a new lease',
              guard: 'isForThisRenewal',
              actions: 'takeLease',
              target: 'waiting',
            },
          },
          after: { roundTrip: { description: 'Got no answer in time', target: 'waiting' } },
        },
        waiting: {
          description: 'Waits for the next heartbeat',
          always: {
            description: 'Is due to renew',
            guard: and(['isNewRound', not('termIsOver')]),
            target: 'asking',
          },
        },
      },
    },
  },
});

export const membership = sessionRules.state({
  description: 'Whether the process is leaving the group',
  initial: 'staying',
  states: {
    staying: {
      description: 'Keeps its locks for as long as it likes',
      on: { leave: { description: 'Is asked to leave', target: 'leaving' } },
    },
    leaving: {
      description: 'Keeps its locks while the work under them ends',
      after: { lease: { description: 'Waits no longer', actions: 'noteLeft', target: 'left' } },
    },
    left: { description: 'Gives up whatever it has' },
  },
});
