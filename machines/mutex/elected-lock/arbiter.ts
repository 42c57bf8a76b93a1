/**
 * The side of the lock that grants. Only the coordinator's is ever asked.
 *
 * It serves one queue in order, as Web Locks does. A reader behind a waiting writer waits too, so
 * readers cannot starve a writer.
 */
import { and } from '../../../packages/core/authoring/guards.js';
import { protocol, undraft, type ActionArgs, type Id } from '../../../packages/core/index.js';
import type { LeaderContext } from '../../election/leases.js';
import type { LockMessage, Policy, RequestId } from './messages.js';
import type { RegistryContext } from './registry.js';

type Entry = RequestId & { id: Id; shared: boolean };
export type Holder = Entry & { token: number };
export type Waiter = Entry & { policy: Policy };

export interface ArbiterContext {
  holders: Holder[];
  queue: Waiter[];
  /** Whom a later coordinator is sure to wait for, beside this one. `null` is everyone. */
  enrolled: Id[] | null;
}

type Context = LeaderContext & RegistryContext & ArbiterContext;
type Types = { messages: LockMessage; context: Context };

const isEnrolled = ({ leader, enrolled }: Context, { id }: Entry): boolean =>
  enrolled === null || id === leader || enrolled.includes(id);

/**
 * The fewest tokens that a coordinator reserves at a time. Each election uses that many numbers
 * up, and even the quickest run of elections must not outpace the clock that a restart relies on.
 */
export const TOKENS_RESERVED_MIN = 100;

const isFrom = (entry: Entry, { from, session, ticket }: RequestId & { from: Id }): boolean =>
  entry.ticket === ticket && entry.id === from && entry.session === session;
const conflictsWith = (entries: readonly Entry[], { shared }: { shared: boolean }): boolean =>
  shared ? entries.some((entry) => !entry.shared) : entries.length > 0;

/** An entry's session may be ahead of the record, since a process reports before it renews. */
const isLive = ({ sessions }: Context, { id, session }: Entry): boolean => session >= sessions[id];

/** Whether this request could be granted, if nobody held the lock. */
const mayGrant = (context: Context, entry: Entry | undefined): boolean =>
  entry !== undefined &&
  context.granting &&
  context.lastToken < context.secured &&
  isLive(context, entry) &&
  isEnrolled(context, entry);

/** Gives the entry the next token, beside the holders that stay. */
function grant({ context, send }: ActionArgs<Types>, entry: Entry, staying: Holder[]): void {
  const { id, session, ticket, shared } = entry;
  const token = ++context.lastToken;
  context.holders = [...staying, { id, session, ticket, shared, token }];
  // The election secures more tokens: the more were used, the more at a time.
  const reserve = Math.max(TOKENS_RESERVED_MIN, token - context.term);
  if (context.highest - token < reserve / 2) context.highest = token + reserve;
  send(id, { type: 'GRANT', session, ticket, token });
}

function grantHead(args: ActionArgs<Types>, staying: Holder[]): void {
  const { queue } = undraft(args.context);
  args.context.queue = queue.slice(1);
  grant(args, queue[0], staying);
}

const entryOf = ({
  from,
  session,
  ticket,
  shared,
}: RequestId & { from: Id; shared: boolean }): Entry => ({ id: from, session, ticket, shared });

function hasExpiredEntry(context: Context): boolean {
  const hasExpired = (entry: Entry): boolean => !isLive(context, entry);
  return context.holders.some(hasExpired) || context.queue.some(hasExpired);
}

/** The place of the first request that would not wait and has to, or -1. */
const firstToDeny = ({ holders, queue }: Context): number =>
  queue.findIndex(
    (waiter, place) =>
      waiter.policy === 'try' && conflictsWith([...holders, ...queue.slice(0, place)], waiter),
  );

export const arbiterRules = protocol<Types>()
  .define({
    guards: {
      hasHolder: ({ context }) => context.holders.length > 0,
      hasNoHolder: ({ context }) => context.holders.length === 0,
      hasManyHolders: ({ context }) => context.holders.length > 1,
      hasExpiredEntry: ({ context }) => hasExpiredEntry(context),
      mustDeny: ({ context }) => firstToDeny(context) >= 0,
      mayGrantNext: ({ context }) =>
        mayGrant(context, context.queue[0]) && !conflictsWith(context.holders, context.queue[0]),
      nextSteals: ({ context }) =>
        mayGrant(context, context.queue[0]) && context.queue[0].policy === 'steal',
    },
    actions: {
      grantNext: (args) => grantHead(args, undraft(args.context).holders),
      passOn: (args) => grantHead(args, []),
      deny({ context, send }) {
        const place = firstToDeny(undraft(context));
        const { id, session, ticket } = context.queue[place];
        context.queue = undraft(context.queue).toSpliced(place, 1);
        send(id, { type: 'DENIED', session, ticket });
      },
      evictHolders({ context, send }) {
        for (const { id, token } of context.holders) send(id, { type: 'STOLEN', token });
        context.holders = [];
      },
      dropExpired({ context }) {
        const now = undraft(context);
        context.holders = now.holders.filter((entry) => isLive(now, entry));
        context.queue = now.queue.filter((entry) => isLive(now, entry));
      },
      repeatGrants({ context, send }) {
        for (const { id, session, ticket, token } of context.holders) {
          send(id, { type: 'GRANT', session, ticket, token });
        }
      },
    },
  })
  .upon('REQUEST', {
    guards: {
      mayGrantAtOnce: ({ context, event }) =>
        context.queue.length === 0 &&
        context.sessions[event.from] === event.session &&
        mayGrant(context, entryOf(event)),
      isNewRequest: ({ context: { sessions, holders, queue }, event }) =>
        sessions[event.from] === event.session &&
        !holders.some((entry) => isFrom(entry, event)) &&
        !queue.some((entry) => isFrom(entry, event)),
    },
    actions: {
      grantAtOnce: (args) => grant(args, entryOf(args.event), []),
      enqueue({ context, event: { from: id, session, ticket, shared, policy } }) {
        const queue = undraft(context.queue);
        const place =
          policy === 'steal'
            ? queue.findLastIndex((other) => other.policy === 'steal') + 1
            : queue.length;
        context.queue = queue.toSpliced(place, 0, { id, session, ticket, shared, policy });
      },
    },
  })
  .upon('RELEASE', {
    guards: {
      isFromHolder: ({ context, event }) => context.holders.some((entry) => isFrom(entry, event)),
      passesToNext: ({ context, event }) =>
        context.holders.length === 1 &&
        isFrom(context.holders[0], event) &&
        mayGrant(context, context.queue[0]),
    },
    actions: {
      vacate({ context, event }) {
        context.holders = undraft(context.holders).filter((entry) => !isFrom(entry, event));
      },
      withdraw({ context, event }) {
        context.queue = undraft(context.queue).filter((entry) => !isFrom(entry, event));
      },
    },
  })
  .upon('HOLDING', {
    guards: {
      isOutdatedReport: ({ context, event }) =>
        event.term !== context.servedTerm || event.session < (context.sessions[event.from] ?? 0),
      // This coordinator knew all that the sender held, so a grant that is gone was taken away.
      wasStolen: ({ context, event }) =>
        !event.lost &&
        context.sessions[event.from] > 0 &&
        !context.holders.some(({ token }) => token === event.token),
    },
    actions: {
      sayStolen: ({ event: { from, token }, send }) => send(from, { type: 'STOLEN', token }),
      adoptHolder({ context, event: { from: id, session, ticket, shared, token }, send }) {
        const holders = undraft(context.holders);
        if (holders.some((known) => known.token === token && known.session > session)) return;
        context.holders = holders
          .filter((known) => known.token !== token)
          .concat({ id, session, ticket, shared, token });
        context.sessions[id] ??= 0;
        context.silence[id] = 0;
        send(id, { type: 'GRANT', session, ticket, token });
      },
    },
  });

export const arbiter = arbiterRules.state({
  description: "The coordinator's side",
  initial: 'free',
  on: {
    REQUEST: { description: 'Queues the request', guard: 'isNewRequest', actions: 'enqueue' },
    RELEASE: { description: 'Takes a waiter out of the queue', actions: 'withdraw' },
    HOLDING: [
      { description: 'Ignores a report from an ended session', guard: 'isOutdatedReport' },
      { description: 'Says that it was stolen', guard: 'wasStolen', actions: 'sayStolen' },
      { description: 'Takes over a grant from an earlier session', actions: 'adoptHolder' },
    ],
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
        REQUEST: {
          description: 'Grants at once',
          guard: 'mayGrantAtOnce',
          actions: 'grantAtOnce',
          target: 'taken',
        },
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
      on: {
        RELEASE: [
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
      ],
    },
  },
});
