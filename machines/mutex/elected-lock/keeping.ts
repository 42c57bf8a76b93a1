/**
 * The rules of a client that keeps a lock between its callers. To the coordinator that is one long
 * grant, so it is as safe as any other: it ends with the session, and nobody else enters before it.
 */
import { protocol, undraft } from '../../../packages/core/index.js';
import { claimIn, clientRules, isKept, newClaim, type Types } from './claims.js';
import { openSessionOf } from './sessions.js';

/**
 * A process that stalls or dies with a kept lock delays the others as a holder would. So it gives
 * the lock back after a period with no new caller, of at most this many milliseconds when deployed.
 */
const KEEP_PERIOD_MAX = 25;

export const keepingRules = protocol<Types>()
  .include(clientRules)
  .define({
    delays: {
      // The coordinator need not hurry: if it stalls, nobody is served anyway.
      keep: ({ context: { id, leader, timing } }) =>
        leader === id ? timing.beat : Math.min(timing.beat, KEEP_PERIOD_MAX),
    },
    guards: {
      mayKeep: ({ context, context: { kept } }) =>
        kept !== null && kept.session === openSessionOf(context) && kept.token < kept.last,
      hasUsedKeptLock: ({ context }) => context.kept!.used,
    },
    actions: {
      noteUnused({ context }) {
        context.kept!.used = false;
      },
      forgetKeptLock({ context }) {
        context.kept = null;
      },
      stopKeeping({ context, send }) {
        const { kept, claims, leader } = undraft(context);
        const { session, ticket, token } = kept!;
        if (claims.length > 0) send(leader!, { type: 'INSIDE', session, ticket, token });
        else send(leader!, { type: 'RELEASE', session, ticket, token, passed: 0 });
        context.kept = null;
      },
    },
  })
  .upon('GRANT', {
    guards: {
      offersKeeping: ({ context, event }) => event.spare > 0 && context.claims.length === 1,
    },
    actions: {
      startKeeping({ context, event: { session, ticket, token, spare } }) {
        context.kept = { session, ticket, token, last: token + spare, used: false };
      },
    },
  })
  .upon('acquire', {
    guards: { isExclusive: ({ event }) => !event.shared },
    actions: {
      useSpareToken({ context, event }) {
        const { session, ticket, token: before, last } = undraft(context).kept!;
        const token = before + 1;
        const granted = {
          request: ticket,
          status: 'held',
          token,
          session,
          confirmed: true,
        } as const;
        context.kept = { session, ticket, token, last, used: true };
        context.claims = [Object.assign(newClaim(context, event), granted)];
        context.holdings++;
      },
    },
  })
  .upon('RECALL', {
    guards: {
      recallsKeptLock: ({ context, event }) => isKept(context, event),
      isInside({ context, event }) {
        const claim = claimIn(context, event);
        return claim?.session === event.session && claim.status !== 'waiting';
      },
    },
    actions: {
      sayInside({ context, event, send }) {
        const { from, session, ticket } = event;
        send(from, { type: 'INSIDE', session, ticket, token: claimIn(context, event)!.token });
      },
    },
  });
