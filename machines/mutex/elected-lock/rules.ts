/** The rules of `centralized`, for requests that belong to a session and grants that carry a token. */
import { undraft, protocol, type Id, type ProcessInput } from '../../../packages/core/index.js';
import {
  electionContext,
  type ElectionContext,
  type ElectionMessage,
} from '../../election/majority/rules.js';
import { lineRules, type Line } from '../centralized.js';
import {
  sessionContext,
  sessionRules,
  type SessionContext,
  type SessionMessage,
} from './sessions.js';

/** Tells one request of a process from all its others. */
type Claim = { session: number; ticket: number };
type Entry = Claim & { id: Id };
type Received = Claim & { from: Id };

type LockMessage =
  | ({ type: 'REQUEST'; ifAvailable: boolean } & Claim)
  | ({ type: 'GRANT'; token: number } & Claim)
  | ({ type: 'DENIED' } & Claim)
  | ({ type: 'RELEASE' } & Claim);

export const lockMessages: LockMessage[] = [
  { type: 'REQUEST', session: 0, ticket: 0, ifAvailable: false },
  { type: 'GRANT', session: 0, ticket: 0, token: 0 },
  { type: 'DENIED', session: 0, ticket: 0 },
  { type: 'RELEASE', session: 0, ticket: 0 },
];

export interface Context extends ElectionContext, SessionContext, Line<Entry> {
  /** Requests and grants are repeated in every so many rounds, or never if this is 0. */
  repeatEvery: number;
  lastTicket: number;
  /** The open request, once it has been sent. */
  claim: Claim | null;
  ifAvailable: boolean;
  /** The fencing token of the grant that the process holds, or 0. */
  token: number;
  /** At the coordinator: the holder's token. */
  granted: number;
}

export interface Options {
  lease?: number;
  repeatEvery?: number;
}

/**
 * The fewest tokens that a coordinator reserves at a time. Each election uses that many numbers
 * up, and even the quickest run of elections must not outpace the clock that a restart relies on.
 */
const TOKENS_RESERVED_MIN = 100;
export const ROUNDS_PER_REPEAT = 8;

export function lockContext(input: ProcessInput & Options): Context {
  return {
    ...electionContext(input),
    ...sessionContext(input),
    headroom: TOKENS_RESERVED_MIN,
    repeatEvery: input.repeatEvery ?? ROUNDS_PER_REPEAT,
    lastTicket: 0,
    claim: null,
    ifAvailable: false,
    token: 0,
    holder: null,
    granted: 0,
    queue: [],
  };
}

const isClaim = (claim: Claim | null, other: Claim): boolean =>
  claim?.ticket === other.ticket && claim.session === other.session;
const isEntry = (entry: Entry | null, other: Received): boolean =>
  entry?.id === other.from && isClaim(entry, other);
const isLive = ({ sessions }: Context, { id, session }: Entry): boolean => sessions[id] === session;
const mayGrant = (context: Context): boolean =>
  context.granting && context.lastToken < context.secured;
const mayGrantNext = (context: Context): boolean =>
  context.queue.length > 0 && isLive(context, context.queue[0]) && mayGrant(context);
const isTimeToRepeat = ({ repeatEvery }: Context, round: number): boolean =>
  repeatEvery > 0 && round % repeatEvery === 0;

export const rules = protocol<{
  messages: ElectionMessage | SessionMessage | LockMessage;
  context: Context;
  events:
    | { type: 'acquire'; ifAvailable?: boolean }
    | { type: 'release' | 'cancel' | 'elect' | 'resign' };
  options: Options;
}>()
  .include(sessionRules)
  .include(lineRules)
  .define({
    guards: {
      hasSession: ({ context }) => context.openSession !== 0,
      hasNoSession: ({ context }) => context.openSession === 0,
      sessionHasEnded: ({ context }) => context.claim?.session !== context.openSession,
      mayNotGrant: ({ context }) => !mayGrant(context),
      mayGrantNext: ({ context }) => mayGrantNext(context),
      holderHasExpired: ({ context }) => !isLive(context, context.holder!),
      waiterHasExpired: ({ context }) => context.queue.some((entry) => !isLive(context, entry)),
    },
    actions: {
      request({ context, send }) {
        const { openSession: session, ifAvailable } = context;
        const ticket = context.claim?.ticket ?? ++context.lastTicket;
        context.claim = { session, ticket };
        send(context.leader!, { type: 'REQUEST', session, ticket, ifAvailable });
      },
      release({ context, send }) {
        send(context.leader!, { type: 'RELEASE', ...undraft(context.claim!) });
        context.claim = null;
        context.token = 0;
      },
      dropClaim({ context }) {
        context.claim = null;
        context.token = 0;
      },
      grant({ context, send }) {
        const { id, session, ticket } = undraft(context.holder!);
        const token = (context.granted = ++context.lastToken);
        // The next heartbeat secures more tokens: the more were used, the more at a time.
        const reserve = Math.max(TOKENS_RESERVED_MIN, token - context.term);
        if (context.highest - token < reserve / 2) context.highest = token + reserve;
        send(id, { type: 'GRANT', session, ticket, token });
      },
      repeatGrant({ context, send }) {
        const { id, session, ticket } = context.holder!;
        send(id, { type: 'GRANT', session, ticket, token: context.granted });
      },
      forgetWish({ context }) {
        context.ifAvailable = false;
      },
      forgetGrant({ context }) {
        context.granted = 0;
      },
      dropExpiredWaiters({ context }) {
        context.queue = undraft(context.queue).filter((entry) => isLive(context, entry));
      },
    },
  })
  .upon('acquire', {
    actions: {
      noteWish({ context, event }) {
        context.ifAvailable = event.ifAvailable ?? false;
      },
    },
  })
  .upon(['HEARTBEAT', 'ACK'], {
    guards: {
      isTimeToAskAgain: ({ context, event }) => isTimeToRepeat(context, event.round),
      isTimeToRemindHolder: ({ context, event }) =>
        event.from === context.holder?.id && isTimeToRepeat(context, event.round),
    },
  })
  .upon('REQUEST', {
    guards: {
      isStaleOrKnown: ({ context, event }) =>
        context.sessions[event.from] !== event.session ||
        isEntry(context.holder, event) ||
        context.queue.some((entry) => isEntry(entry, event)),
      wouldHaveToWait: ({ context, event }) =>
        event.ifAvailable && (context.holder !== null || context.queue.length > 0),
    },
    actions: {
      enqueue({ context, event: { from, session, ticket } }) {
        context.queue = [...undraft(context.queue), { id: from, session, ticket }];
      },
      deny: ({ event: { from, session, ticket }, send }) =>
        send(from, { type: 'DENIED', session, ticket }),
    },
  })
  .upon(['GRANT', 'DENIED'], {
    guards: {
      isForOurClaim: ({ context, event }) => isClaim(context.claim, event),
      isUnwanted: ({ context, event }) => !isClaim(context.claim, event),
    },
  })
  .upon('GRANT', {
    actions: {
      noteToken({ context, event }) {
        context.token = event.token;
      },
      giveBack: ({ event: { from, session, ticket }, send }) =>
        send(from, { type: 'RELEASE', session, ticket }),
    },
  })
  .upon('RELEASE', {
    guards: {
      isFromHolder: ({ context, event }) => isEntry(context.holder, event),
      passesToNext: ({ context, event }) => isEntry(context.holder, event) && mayGrantNext(context),
    },
    actions: {
      withdraw({ context, event }) {
        context.queue = undraft(context.queue).filter((entry) => !isEntry(entry, event));
      },
    },
  });
