/** The rules of a client. It keeps one claim for each of its callers that holds or awaits the lock. */
import {
  protocol,
  undraft,
  type ActionArgs,
  type GuardArgs,
} from '../../../packages/core/index.js';
import type { LeaderContext } from '../../election/leases.js';
import type { LockMessage, Policy } from './messages.js';
import type { SessionContext } from './sessions.js';

export interface Claim {
  ticket: number;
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
}

export interface ClientContext {
  lastTicket: number;
  /** In the order of the calls. */
  claims: Claim[];
  /** This name has repeated its messages in the present round. */
  repeated: boolean;
}

/** An application with one request at a time needs no `ticket`. */
export type ClientEvent =
  | { type: 'acquire'; ticket?: number; shared?: boolean; ifAvailable?: boolean; steal?: boolean }
  | { type: 'release'; ticket?: number }
  | { type: 'cancel'; ticket?: number };

type Context = LeaderContext & SessionContext & ClientContext;
type Types = { messages: LockMessage; context: Context; events: ClientEvent };
type Send = ActionArgs<Types>['send'];

const isWaiting = ({ status }: Claim): boolean => status === 'waiting';
const isHeld = ({ status }: Claim): boolean => status === 'held';
const keepsOthersOut = ({ status }: Claim): boolean => status === 'held' || status === 'lost';

const needsRequest = ({ openSession }: Context, claim: Claim): boolean =>
  isWaiting(claim) && openSession !== 0 && claim.session !== openSession;
const needsReport = ({ session, sessionTerm }: Context, claim: Claim): boolean =>
  keepsOthersOut(claim) && sessionTerm !== 0 && claim.session !== session;

const claimOf = ({ claims }: Context, ticket: number | undefined): Claim | undefined =>
  ticket === undefined ? claims[0] : claims.find((claim) => claim.ticket === ticket);

const someClaim =
  (test: (claim: Claim, context: Context) => boolean) =>
  ({ context }: GuardArgs<Types>): boolean =>
    context.claims.some((claim) => test(claim, context));

function sendClaim({ leader, term }: Context, claim: Claim, send: Send): void {
  const { session, ticket, shared, policy, token, status } = claim;
  const lost = status === 'lost';
  if (isWaiting(claim)) send(leader!, { type: 'REQUEST', session, ticket, shared, policy });
  else send(leader!, { type: 'HOLDING', session, ticket, term, shared, token, lost });
}

/** Sends every claim that the current session does not know yet. */
function sendNew(context: Context, claims: Claim[], send: Send): Claim[] {
  return claims.map((claim) => {
    if (!needsRequest(context, claim) && !needsReport(context, claim)) return claim;
    const sent = { ...claim, session: context.session, confirmed: false };
    sendClaim(context, sent, send);
    return sent;
  });
}

function sendRelease({ leader, sessionTerm }: Context, claim: Claim, send: Send): void {
  const { session, ticket, status } = claim;
  // Without a session there is nobody to tell, and the next session starts without the claim.
  if (sessionTerm === 0 || session === 0 || status === 'revoked') return;
  send(leader!, { type: 'RELEASE', session, ticket });
}

function countReport(context: Context): void {
  context.allReported = --context.unreported === 0;
}

/** Takes a claim out of the counts that all names share. */
function discount(context: Context, claim: Claim): void {
  if (!keepsOthersOut(claim)) return;
  context.holdings--;
  if (!claim.confirmed || claim.session !== context.session) countReport(context);
}

function change(context: Context, ticket: number, changes: Partial<Claim>): void {
  context.claims = undraft(context.claims).map((other) =>
    other.ticket === ticket ? { ...other, ...changes } : other,
  );
}

export const clientRules = protocol<Types>()
  .define({
    guards: {
      hasSession: ({ context }) => context.openSession !== 0,
      hasNoClaim: ({ context }) => context.claims.length === 0,
      hasNoSession: ({ context }) => context.openSession === 0,
      holdsNone: ({ context }) => !context.claims.some(isHeld),
      hasLost: someClaim(({ status }) => status === 'lost' || status === 'revoked'),
      leaseHasEnded: ({ context }) => !context.leased,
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
      markLost({ context }) {
        for (const claim of context.claims) if (isHeld(claim)) claim.status = 'lost';
      },
      abandonClaims({ context, send }) {
        const now = undraft(context);
        for (const claim of now.claims) {
          sendRelease(now, claim, send);
          discount(context, claim);
        }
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
        const claim: Claim = {
          ticket: event.ticket ?? ++context.lastTicket,
          shared: event.shared ?? false,
          policy: event.steal ? 'steal' : event.ifAvailable ? 'try' : 'wait',
          status: 'waiting',
          token: 0,
          session: 0,
          confirmed: false,
        };
        context.claims = sendNew(now, [...now.claims, claim], send);
        if (!now.active) context.active = true;
      },
    },
  })
  .upon(['release', 'cancel'], {
    guards: {
      endsOnlyClaim: ({ context, event }) =>
        context.claims.length === 1 && claimOf(context, event.ticket) !== undefined,
    },
    actions: {
      release({ context, event, send }) {
        const now = undraft(context);
        const claim = claimOf(now, event.ticket);
        if (!claim) return;
        sendRelease(now, claim, send);
        discount(context, claim);
        context.claims = now.claims.filter((other) => other !== claim);
      },
    },
  })
  .upon(['GRANT', 'DENIED'], {
    guards: {
      answersOurRequest({ context, event }) {
        const claim = claimOf(context, event.ticket);
        const { session } = event;
        return (
          claim?.status === 'waiting' &&
          claim.session === session &&
          context.openSession === session
        );
      },
    },
    actions: {
      dropClaim({ context, event }) {
        context.claims = undraft(context.claims).filter(({ ticket }) => ticket !== event.ticket);
      },
    },
  })
  .upon('GRANT', {
    guards: {
      answersOurReport({ context, event }) {
        const claim = claimOf(context, event.ticket);
        if (!claim || !keepsOthersOut(claim) || claim.confirmed) return false;
        return claim.session === event.session && context.session === event.session;
      },
      isUnwanted: ({ context, event }) =>
        (claimOf(context, event.ticket)?.status ?? 'revoked') === 'revoked',
    },
    actions: {
      noteToken({ context, event: { ticket, token } }) {
        change(context, ticket, { status: 'held', token, confirmed: true });
        context.holdings++;
      },
      noteReported({ context, event }) {
        change(context, event.ticket, { confirmed: true });
        countReport(context);
      },
      giveBack: ({ event: { from, session, ticket }, send }) =>
        send(from, { type: 'RELEASE', session, ticket }),
    },
  })
  .upon('STOLEN', {
    actions: {
      markRevoked({ context, event }) {
        const claim = undraft(context.claims).find(({ token }) => token === event.token);
        if (!claim) return;
        discount(context, claim);
        change(context, claim.ticket, { status: 'revoked' });
      },
    },
  });
