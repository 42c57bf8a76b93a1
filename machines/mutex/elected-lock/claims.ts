/** The rules of a client. It keeps one claim for each of its callers that holds or awaits the lock. */
import {
  protocol,
  undraft,
  type ActionArgs,
  type GuardArgs,
  type Id,
} from '../../../packages/core/index.js';
import type { LeaderContext } from '../../election/leases.js';
import type { LockMessage, Policy, RequestId, SettleEvent, Successor } from './messages.js';
import { hasLease, openSessionOf, type SessionContext } from './sessions.js';

export interface Claim {
  ticket: number;
  /** The ticket by which the coordinator knows it. Under a kept lock, that of the first caller. */
  request: number;
  shared: boolean;
  policy: Policy;
  /**
   * `lost` means that the lease ran out. The caller is still at work, so the claim goes on keeping
   * rivals out where it can. `revoked` means that the lock has moved on without waiting.
   */
  status: 'waiting' | 'held' | 'lost' | 'revoked';
  /** The fencing token, or 0 before the grant. */
  token: number;
  /** The session in which the claim was last sent, or 0, and whether a GRANT has answered. */
  session: number;
  confirmed: boolean;
  /** To whom the lock goes from here, if the coordinator has said so. */
  next: Successor | null;
  /** The grant came from the previous holder, so the coordinator may not know of it yet. */
  passed: boolean;
  /** A steal has voided the tokens up to this one, so no PASS with one of them counts. */
  voided: number;
}

/** A grant that serves one caller after another. `token` is the latest used, and `last` the limit. */
export type Kept = RequestId & { token: number; last: number; used: boolean };

export interface ClientContext {
  lastTicket: number;
  /** In the order of the calls. */
  claims: Claim[];
  kept: Kept | null;
  /** To whom the process last passed any lock. */
  passedTo: Id | null;
  /** This name has repeated its messages in the present round. */
  repeated: boolean;
}

/** An application with one request at a time needs no `ticket`. */
export type ClientEvent =
  | { type: 'acquire'; ticket?: number; shared?: boolean; ifAvailable?: boolean; steal?: boolean }
  | { type: 'release'; ticket?: number }
  | { type: 'cancel'; ticket?: number }
  | SettleEvent;

type Context = LeaderContext & SessionContext & ClientContext;
export type Types = { messages: LockMessage; context: Context; events: ClientEvent };
type Send = ActionArgs<Types>['send'];

const isWaiting = ({ status }: Claim): boolean => status === 'waiting';
const isHeld = ({ status }: Claim): boolean => status === 'held';
const keepsOthersOut = ({ status }: Claim): boolean => status === 'held' || status === 'lost';

const needsRequest = (context: Context, claim: Claim): boolean =>
  isWaiting(claim) && claim.session !== context.session && openSessionOf(context) !== 0;
const needsReport = ({ session, sessionTerm }: Context, claim: Claim): boolean =>
  keepsOthersOut(claim) && sessionTerm !== 0 && claim.session !== session;

export const claimOf = ({ claims }: Context, ticket: number | undefined): Claim | undefined =>
  ticket === undefined ? claims[0] : claims.find((claim) => claim.ticket === ticket);

/** The claim that a message is about. */
export const claimIn = ({ claims }: Context, { ticket }: RequestId): Claim | undefined =>
  claims.find(({ request }) => request === ticket);

export const isKept = ({ kept }: Context, { session, ticket }: RequestId): boolean =>
  kept?.ticket === ticket && kept.session === session;

function awaits(context: Context, id: RequestId): boolean {
  const claim = claimIn(context, id);
  const { session } = id;
  return (
    claim?.status === 'waiting' && claim.session === session && openSessionOf(context) === session
  );
}

export function newClaim(context: Context, event: ClientEvent & { type: 'acquire' }): Claim {
  const ticket = event.ticket ?? ++context.lastTicket;
  return {
    ticket,
    request: ticket,
    shared: event.shared ?? false,
    policy: event.steal ? 'steal' : event.ifAvailable ? 'try' : 'wait',
    status: 'waiting',
    token: 0,
    session: 0,
    confirmed: false,
    next: null,
    passed: false,
    voided: 0,
  };
}

const someClaim =
  (test: (claim: Claim, context: Context) => boolean) =>
  ({ context }: GuardArgs<Types>): boolean =>
    context.claims.some((claim) => test(claim, context));

function sendClaim({ leader, term }: Context, claim: Claim, send: Send): void {
  const { session, request: ticket, shared, policy, token, status } = claim;
  const lost = status === 'lost';
  if (isWaiting(claim)) send(leader!, { type: 'REQUEST', session, ticket, shared, policy });
  else send(leader!, { type: 'HOLDING', session, ticket, term, shared, token, lost });
}

/** Sends every claim that the current session does not know yet. */
function sendNew(context: Context, claims: Claim[], send: Send): Claim[] {
  return claims.map((claim) => {
    if (!needsRequest(context, claim) && !needsReport(context, claim)) return claim;
    const sent = { ...claim, session: context.session, confirmed: false, next: null };
    sendClaim(context, sent, send);
    return sent;
  });
}

function sendRelease({ leader, sessionTerm }: Context, claim: Claim, send: Send, passed = 0): void {
  const { session, request: ticket, status, token } = claim;
  // Without a session there is nobody to tell, and the next session starts without the claim.
  if (sessionTerm === 0 || session === 0 || status === 'revoked') return;
  send(leader!, { type: 'RELEASE', session, ticket, token, passed });
}

function dropClaim(context: Context, claim: Claim): void {
  context.claims = undraft(context).claims.filter((other) => other !== claim);
  discount(context, claim);
}

/** Takes a claim out of the counts that all names share. */
function discount(context: Context, claim: Claim): void {
  if (!keepsOthersOut(claim)) return;
  context.holdings--;
  if (!claim.confirmed || claim.session !== context.session) context.unreported--;
}

function change(context: Context, { ticket }: RequestId, changes: Partial<Claim>): void {
  context.claims = undraft(context).claims.map((other) =>
    other.request === ticket ? Object.assign({}, other, changes) : other,
  );
}

export const clientRules = protocol<Types>()
  .define({
    guards: {
      hasSession: ({ context }) => openSessionOf(context) !== 0,
      hasNoClaim: ({ context }) => context.claims.length === 0,
      hasNoSession: ({ context }) => openSessionOf(context) === 0,
      holdsNone: ({ context }) => !context.claims.some(isHeld),
      hasEntered: someClaim((claim) => !isWaiting(claim)),
      hasLost: someClaim(({ status }) => status === 'lost' || status === 'revoked'),
      leaseHasEnded: ({ context }) => !hasLease(context),
      hasUnsentClaim: someClaim(
        (claim, context) => needsRequest(context, claim) || needsReport(context, claim),
      ),
      hasOverstayed: someClaim(({ status }, { hasLeft }) => hasLeft && status !== 'revoked'),
    },
    actions: {
      sendClaims({ context, send }) {
        const now = undraft(context);
        context.claims = sendNew(now, now.claims, send);
      },
      repeatClaims({ context, send }) {
        const now = undraft(context);
        for (const claim of now.claims) {
          const isOpen = now.sessionTerm !== 0 && claim.session === now.session;
          if (isOpen && !claim.confirmed && claim.status !== 'revoked') sendClaim(now, claim, send);
        }
      },
      reportPassed({ context, send }) {
        const now = undraft(context);
        for (const { passed, session, request: ticket, token } of now.claims) {
          if (passed && session === openSessionOf(now))
            send(now.leader!, { type: 'INSIDE', session, ticket, token });
        }
      },
      markLost({ context }) {
        for (const claim of context.claims) if (isHeld(claim)) claim.status = 'lost';
      },
      abandonClaims({ context, send }) {
        const now = undraft(context);
        for (const claim of now.claims) {
          sendRelease(now, claim, send);
          discount(context, claim);
        }
        context.kept = null;
        context.claims = now.claims
          .filter((claim) => !isWaiting(claim))
          .map((claim) => ({ ...claim, status: 'revoked' }));
      },
    },
  })
  .upon('acquire', {
    actions: {
      request({ context, event, send }) {
        const now = undraft(context);
        context.claims = sendNew(now, [...now.claims, newClaim(context, event)], send);
        if (!now.active) context.active = true;
      },
    },
  })
  .upon(['release', 'cancel'], {
    guards: {
      endsOnlyClaim: ({ context, event }) =>
        context.claims.length === 1 && claimOf(context, event.ticket) !== undefined,
      knowsSuccessor({ context, event }) {
        const claim = claimOf(context, event.ticket);
        if (claim?.status !== 'held' || claim.session !== openSessionOf(context)) return false;
        // While the coordinator is silent, the lease of the next may be about to end.
        if (context.lease!.attempt > 0) return false;
        return claim.next !== null && claim.next.token > claim.token;
      },
    },
    actions: {
      release({ context, event, send }) {
        const now = undraft(context);
        const claim = claimOf(now, event.ticket);
        if (!claim) return;
        sendRelease(now, claim, send);
        dropClaim(context, claim);
      },
      passOnDirectly({ context, event, send }) {
        const now = undraft(context);
        const claim = claimOf(now, event.ticket)!;
        const { id, session, ticket, token } = claim.next!;
        send(id, { type: 'PASS', session, ticket, token });
        // A first message may have to open a link, so then the coordinator sends its GRANT too.
        sendRelease(now, claim, send, id === now.passedTo ? token : 0);
        dropClaim(context, claim);
        context.passedTo = id;
      },
      endClaim: ({ context, event }) =>
        dropClaim(context, claimOf(undraft(context), event.ticket)!),
    },
  })
  .upon(['GRANT', 'DENIED'], {
    guards: {
      answersOurRequest: ({ context, event }) => awaits(context, event),
    },
    actions: {
      dropClaim({ context, event }) {
        context.claims = undraft(context.claims).filter(({ request }) => request !== event.ticket);
      },
    },
  })
  .upon('GRANT', {
    guards: {
      answersOurReport({ context, event }) {
        const claim = claimIn(context, event);
        if (!claim || !keepsOthersOut(claim) || claim.confirmed) return false;
        return claim.session === event.session && context.session === event.session;
      },
    },
    actions: {
      noteReported({ context, event }) {
        change(context, event, { confirmed: true });
        context.unreported--;
      },
    },
  })
  .upon(['GRANT', 'RECALL'], {
    guards: {
      isUnwanted: ({ context, event }) =>
        !isKept(context, event) && (claimIn(context, event)?.status ?? 'revoked') === 'revoked',
    },
    actions: {
      giveBack: ({ event: { from, session, ticket }, send }) =>
        send(from, { type: 'RELEASE', session, ticket, token: 0, passed: 0 }),
    },
  })
  .upon(['GRANT', 'PASS'], {
    actions: {
      noteToken({ context, event }) {
        const passed = event.type === 'PASS';
        change(context, event, { status: 'held', token: event.token, confirmed: true, passed });
        context.holdings++;
      },
    },
  })
  .upon('PASS', {
    guards: {
      isOurTurn: ({ context, event }) =>
        awaits(context, event) && event.token > claimIn(context, event)!.voided,
    },
  })
  .upon('NEXT', {
    guards: {
      isForOurClaim: ({ context, event }) => claimIn(context, event)?.session === event.session,
    },
    actions: {
      noteSuccessor: ({ context, event }) => change(context, event, { next: event.next }),
    },
  })
  .upon('STOLEN', {
    guards: { stillWaits: ({ context, event }) => awaits(context, event) },
    actions: {
      voidToken: ({ context, event }) =>
        change(context, event, { voided: event.token, next: null }),
      markRevoked({ context, event, send }) {
        const now = undraft(context);
        if (isKept(now, event)) context.kept = null;
        const claim = claimIn(now, event);
        if (!claim || isWaiting(claim)) return;
        const hasSpareToken = claim.request !== claim.ticket && claim.session === event.session;
        if (claim.token !== event.token && !hasSpareToken) return;
        // The coordinator may still take it for a waiter.
        if (claim.passed) sendRelease(now, claim, send);
        change(context, event, { status: 'revoked' });
        discount(context, claim);
      },
    },
  });
