/**
 * The side of the lock that grants. Only the coordinator's is ever asked.
 *
 * It serves one queue in order, as Web Locks does. A reader behind a waiting writer waits too, so
 * readers cannot starve a writer.
 */
import { not } from '../../../packages/core/authoring/guards.js';
import { protocol, undraft, type Id } from '../../../packages/core/index.js';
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

/** Whether the head of the queue could be granted, if nobody held the lock. */
const mayGrant = (context: Context): boolean =>
  context.queue.length > 0 &&
  context.granting &&
  context.lastToken < context.secured &&
  isLive(context, context.queue[0]) &&
  isEnrolled(context, context.queue[0]);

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

export const arbiterRules = protocol<{ messages: LockMessage; context: Context }>()
  .define({
    guards: {
      hasHolder: ({ context }) => context.holders.length > 0,
      hasExpiredEntry: ({ context }) => hasExpiredEntry(context),
      mustDeny: ({ context }) => firstToDeny(context) >= 0,
      mayGrantNext: ({ context }) =>
        mayGrant(context) && !conflictsWith(context.holders, context.queue[0]),
      nextSteals: ({ context }) => mayGrant(context) && context.queue[0].policy === 'steal',
    },
    actions: {
      grantNext({ context, send }) {
        const { holders, queue, lastToken, term, highest } = undraft(context);
        const { id, session, ticket, shared } = queue[0];
        const token = (context.lastToken = lastToken + 1);
        context.holders = [...holders, { id, session, ticket, shared, token }];
        context.queue = queue.slice(1);
        // The election secures more tokens: the more were used, the more at a time.
        const reserve = Math.max(TOKENS_RESERVED_MIN, token - term);
        if (highest - token < reserve / 2) context.highest = token + reserve;
        send(id, { type: 'GRANT', session, ticket, token });
      },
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
      isNewRequest: ({ context: { sessions, holders, queue }, event }) =>
        sessions[event.from] === event.session &&
        !holders.some((entry) => isFrom(entry, event)) &&
        !queue.some((entry) => isFrom(entry, event)),
    },
    actions: {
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
        context.holders.length === 1 && isFrom(context.holders[0], event) && mayGrant(context),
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
            actions: ['vacate', 'grantNext'],
          },
          { description: 'Forgets the holder', guard: 'isFromHolder', actions: 'vacate' },
        ],
      },
      always: [
        {
          description: 'Grants the next, or lets one more reader in',
          guard: 'mayGrantNext',
          actions: 'grantNext',
        },
        { description: 'Has the lock back', guard: not('hasHolder'), target: 'free' },
      ],
    },
  },
});
