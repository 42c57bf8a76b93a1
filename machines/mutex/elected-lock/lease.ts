/**
 * The lease under which a process holds its locks.
 *
 * It relies on the lease from an answer that came within a round trip. The coordinator honours it
 * for a whole promise from the question, which is longer, so the process gives up first.
 *
 * Replacing a dead coordinator takes longer than a lease. So while the coordinator is silent, a
 * holder asks the witnesses of the election, which are the register or a majority of the members,
 * to vouch that the term goes on, and to say how far. Nobody can then take the lock away for a
 * while: the coordinator counts a process's silence in confirmed rounds, and a successor has yet to
 * be elected and then waits a promise for the process to report.
 */
import { including, protocol, without, type Id } from '../../../packages/core/index.js';
import {
  leaderRules,
  type LeaderContext,
  type LeaderEvent,
  type Timing,
  type WitnessMessage,
} from '../../election/leases.js';
import { isMajority } from '../../voting.js';

export interface Lease {
  /** Who gave it, in which term and session. The term is 0 once the process has turned to another. */
  grantor: Id;
  term: number;
  session: number;
  /** How often the witnesses have been asked since, and who has answered the last time. */
  attempt: number;
  vouchers: Id[];
  /** How many rounds have passed since the renewal, as far as any of them knows. */
  missed: number;
}

export interface LeaseContext {
  /** In an open group, the register. Without one, `members` lists everyone who can hold a lock. */
  register?: Id;
  lease: Lease | null;
  /** The round of heartbeats in which the coordinator last renewed the lease. */
  renewedIn: number;
  /** How many grants the process holds, over all names. */
  holdings: number;
  /** Who may hold a lock, if that is known after the grantor's end. */
  roster: Id[] | null;
}

/** From a coordinator that has stepped down: no process but these can hold a lock. */
export type Handover = { type: 'HANDOVER'; term: number; ids: Id[] };

/** The process raises these for itself. */
export type LeaseEvent = { type: 'renewed' } | { type: 'lapsed' };

/** A promise is a round trip longer than a lease, so two missed rounds cost nothing. */
const ROUNDS_TO_SPARE = 2;

/** How long the witnesses' word holds. It counts from the question, which may be a round trip old. */
const extensionOf = ({ lease, roundTrip, beat }: Timing, missed: number): number =>
  lease - roundTrip - Math.max(0, missed - ROUNDS_TO_SPARE) * beat;

const witnessesOf = ({
  register,
  members,
}: LeaseContext & { members: readonly Id[] }): readonly Id[] =>
  register === undefined ? members : [register];

export const leaseRules = protocol<{
  messages: Handover | WitnessMessage;
  context: LeaderContext & LeaseContext;
  events: LeaderEvent | LeaseEvent;
}>()
  .include(leaderRules)
  .define({
    delays: {
      holding: ({ context: { timing, lease } }) =>
        lease!.attempt > 0 ? extensionOf(timing, lease!.missed) : timing.lease,
      patience: ({ context: { timing, lease } }) =>
        lease!.attempt > 0 ? timing.beat : 2 * timing.roundTrip,
    },
    guards: {
      isOnlyMember: ({ context }) => context.register === undefined && context.members.length === 1,
      needsWitnesses: ({ context }) => context.holdings > 0 && context.lease!.term > 0,
      isVouchedFor: ({ context, context: { lease, timing } }) =>
        isMajority(lease!.vouchers, witnessesOf(context)) &&
        extensionOf(timing, lease!.missed) > timing.roundTrip,
    },
    actions: {
      probe({ context, send }) {
        const lease = context.lease!;
        const { term, session } = lease;
        const [renewal, attempt] = [context.renewedIn, ++lease.attempt];
        lease.vouchers = [];
        send(witnessesOf(context), { type: 'PROBE', term, session, renewal, attempt });
      },
      endLease({ context, raise }) {
        context.lease = context.roster = null;
        context.renewedIn = 0;
        raise({ type: 'lapsed' });
      },
    },
  })
  .upon('VOUCH', {
    guards: {
      answersOurProbe: ({ context: { lease, renewedIn }, event }) =>
        lease!.term > 0 &&
        event.session === lease!.session &&
        event.renewal === renewedIn &&
        event.attempt === lease!.attempt,
    },
    actions: {
      noteVoucher({ context: { lease, renewedIn }, event }) {
        lease!.missed = Math.max(lease!.missed, event.round - renewedIn);
        lease!.vouchers = including(lease!.vouchers, event.from);
      },
    },
  })
  .upon('HANDOVER', {
    guards: { isFromGrantor: ({ context, event }) => event.term === context.lease!.term },
    actions: {
      noteRoster({ context, event }) {
        context.roster = event.ids.filter((id) => context.roster?.includes(id) ?? true);
      },
    },
  })
  .upon('stopped', {
    actions: {
      shortenRoster({ context, event }) {
        const { grantor, term } = context.lease!;
        if (context.register === undefined && term > 0 && event.id === grantor)
          context.roster ??= [...context.members];
        context.roster &&= without(context.roster, event.id);
      },
    },
  });

const doubt = [
  { description: 'Has no answer, and holds a lock', guard: 'needsWitnesses', target: 'probing' },
  { description: 'Has no answer', target: 'doubting' },
] as const;

export const lease = leaseRules.state({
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
      id: 'valid',
      description: 'May hold, for one lease from the last answer',
      initial: 'trusting',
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
        holding: [
          { description: 'Has no rival', guard: 'isOnlyMember', target: 'valid', reenter: true },
          { description: 'Has let its lease run out', actions: 'endLease', target: 'expired' },
        ],
      },
      states: {
        trusting: {
          description: 'Expects the coordinator to renew it',
          after: { patience: doubt },
        },
        // A lock may still be passed to it by a holder that has yet to notice the silence.
        doubting: { description: 'Has nothing to keep', after: { roundTrip: doubt[0] } },
        probing: {
          description: 'Asks the witnesses whether the term goes on',
          entry: 'probe',
          on: {
            VOUCH: { description: 'Counts it', guard: 'answersOurProbe', actions: 'noteVoucher' },
          },
          always: {
            description: 'Extends its lease',
            guard: 'isVouchedFor',
            target: '#valid',
            reenter: true,
          },
          after: { roundTrip: [{ ...doubt[0], reenter: true }, doubt[1]] },
        },
      },
    },
  },
});
