/**
 * The client's side of sessions. One lease per process covers all its requests and grants.
 *
 * A process relies on its lease from an answer that came within a round trip. The coordinator
 * honours it for a whole promise from the question, which is longer, so the process gives up first.
 * The lease runs on while the coordinator changes. The process tells the new one what it holds, and
 * only then asks it to renew.
 */
import { and, not } from '../../../packages/core/authoring/guards.js';
import { protocol, without, type Id, type ProcessInput } from '../../../packages/core/index.js';
import {
  counterFloor,
  leaderRules,
  type LeaderContext,
  type LeaderEvent,
} from '../../election/leases.js';

export type SessionMessage =
  | { type: 'RENEW'; term: number; session: number; renewal: number }
  | { type: 'RENEWED'; session: number; renewal: number }
  /** From a coordinator that has stepped down: no process but these can hold a lock. */
  | { type: 'HANDOVER'; term: number; ids: Id[] };

export const sessionMessages: SessionMessage[] = [
  { type: 'RENEW', term: 0, session: 0, renewal: 0 },
  { type: 'RENEWED', session: 0, renewal: 0 },
  { type: 'HANDOVER', term: 0, ids: [] },
];

export type SessionEvent =
  /** Give up everything within a lease. */
  | { type: 'leave' }
  /** Open a session, though there is no request yet. */
  | { type: 'attend' }
  /** The process raises these for itself. */
  | { type: 'renewed' }
  | { type: 'lapsed' };

export interface SessionContext {
  /** Whether `members` lists everyone who can hold a lock. */
  fixed: boolean;
  /** Whether the process wants a session. In an open group it has none until its first request. */
  active: boolean;
  /** The number of the latest session, and the term that it belongs to, or 0 if it has ended. */
  session: number;
  sessionTerm: number;
  /** The round of heartbeats in which the process last asked. */
  renewal: number;
  /** The session's number once the coordinator has confirmed it, or else 0. */
  openSession: number;
  /** The lease has not run out. */
  leased: boolean;
  /** Who gave the lease, until the process turns to another coordinator. */
  grantor: { id: Id; term: number } | null;
  /** Who may hold a lock, if that is known after the grantor's end. */
  roster: Id[] | null;
  /** How many grants the process holds over all names, and how many this session lacks. */
  holdings: number;
  unreported: number;
  allReported: boolean;
  hasLeft: boolean;
  /** Messages about locks are repeated once in so many renewals, or never if this is 0. */
  repeatEvery: number;
  renewalsToRepeat: number;
  repeating: boolean;
}

export const ROUNDS_PER_REPEAT = 4;

export function sessionContext(
  { stored, startedAt, repeatEvery = ROUNDS_PER_REPEAT }: ProcessInput & { repeatEvery?: number },
  fixed: boolean,
): SessionContext {
  return {
    fixed,
    active: fixed,
    session: counterFloor(stored?.session, startedAt),
    sessionTerm: 0,
    renewal: 0,
    openSession: 0,
    leased: false,
    grantor: null,
    roster: null,
    holdings: 0,
    unreported: 0,
    allReported: true,
    hasLeft: false,
    repeatEvery,
    renewalsToRepeat: repeatEvery,
    repeating: false,
  };
}

export const sessionRules = protocol<{
  messages: SessionMessage;
  context: LeaderContext & SessionContext;
  events: LeaderEvent | SessionEvent;
}>()
  .include(leaderRules)
  .define({
    guards: {
      termIsOver: ({ context }) => context.leader === null || context.term !== context.sessionTerm,
      needsSession: ({ context: { id, leader, active } }) =>
        leader !== null && (active || leader === id),
      isNewRound: ({ context }) => context.round > context.renewal,
      hasReportedAll: ({ context }) => context.allReported,
      isOnlyMember: ({ context }) => context.fixed && context.members.length === 1,
    },
    actions: {
      numberSession({ context }) {
        context.session++;
        context.sessionTerm = context.term;
        context.unreported = context.holdings;
        context.allReported = context.holdings === 0;
        if (context.term === context.grantor?.term) return;
        // Once another coordinator has heard from this process it may grant, and the roster is old.
        context.grantor = null;
        if (context.leader !== context.id) context.roster = null;
      },
      renew({ context, send }) {
        const { term, session, round: renewal, repeatEvery } = context;
        context.renewal = renewal;
        send(context.leader!, { type: 'RENEW', term, session, renewal });
        if (repeatEvery === 0) return;
        context.repeating = context.renewalsToRepeat === 0;
        context.renewalsToRepeat = (context.renewalsToRepeat || Math.max(2, repeatEvery)) - 1;
      },
      openSession({ context, raise }) {
        context.openSession = context.session;
        context.leased = true;
        context.grantor ??= { id: context.leader!, term: context.term };
        raise({ type: 'renewed' });
      },
      closeSession({ context }) {
        context.sessionTerm = context.renewal = context.openSession = 0;
        context.renewalsToRepeat = context.repeatEvery;
        context.repeating = false;
      },
      endLease({ context, raise }) {
        context.leased = false;
        context.openSession = 0;
        context.grantor = context.roster = null;
        raise({ type: 'lapsed' });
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
  })
  .upon('HANDOVER', {
    guards: { isFromGrantor: ({ context, event }) => event.term === context.grantor?.term },
    actions: {
      noteRoster({ context, event }) {
        context.roster = event.ids.filter((id) => context.roster?.includes(id) ?? true);
      },
    },
  })
  .upon('stopped', {
    actions: {
      shortenRoster({ context, event }) {
        if (context.fixed && event.id === context.grantor?.id) {
          context.roster ??= [...context.members];
        }
        context.roster &&= without(context.roster, event.id);
      },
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
              actions: 'openSession',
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

export const lease = sessionRules.state({
  description: 'Whether the process may hold locks',
  initial: 'expired',
  states: {
    expired: {
      description: 'May hold nothing',
      on: { renewed: { description: 'Has a lease', target: 'valid' } },
    },
    // While the lease is valid, no later coordinator can grant without hearing from this process.
    // So until then a roster stays true.
    valid: {
      description: 'May hold, for one lease from the last answer',
      on: {
        renewed: { description: 'Has a new lease', target: 'valid', reenter: true },
        HANDOVER: {
          description: 'Learns who may hold a lock',
          guard: 'isFromGrantor',
          actions: 'noteRoster',
        },
        stopped: { description: 'Learns who holds no lock', actions: 'shortenRoster' },
        deposed: { description: 'Has lost the lead', actions: 'endLease', target: 'expired' },
      },
      after: {
        lease: [
          {
            description: 'Has no rival',
            guard: 'isOnlyMember',
            target: 'valid',
            reenter: true,
          },
          { description: 'Has let its lease run out', actions: 'endLease', target: 'expired' },
        ],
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
