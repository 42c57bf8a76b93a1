/** The lock without its election: the regions, memory and properties that sit on any election. */
import {
  processName,
  protocol,
  type Display,
  type ProcessInput,
  type ProcessView,
  type Property,
} from '../../../packages/core/index.js';
import type { LeaderContext, LeaderEvent } from '../../election/leases.js';
import { arbiter } from './arbiter.js';
import type { Claim, ClientContext, ClientEvent } from './claims.js';
import { client } from './client.js';
import { arbiterRules } from './grants.js';
import { keepingRules } from './keeping.js';
import { lease } from './lease.js';
import { lockMessages, type LockMessage } from './messages.js';
import { TOKENS_RESERVED_MIN, type ArbiterContext } from './queue.js';
import {
  isGranting,
  registry,
  registryContext,
  registryRules,
  type RegistryContext,
} from './registry.js';
import * as sessions from './sessions.js';

export type Context = LeaderContext &
  sessions.SessionContext &
  RegistryContext &
  ClientContext &
  ArbiterContext;
export type Message = sessions.SessionMessage | LockMessage;
export type Event = LeaderEvent | sessions.SessionEvent | ClientEvent;

export interface Options {
  lease?: number;
  repeatEvery?: number;
  keepAfter?: number;
}

const KEEP_AFTER = 2;

export const messages: Message[] = [...sessions.sessionMessages, ...lockMessages];

/** Adds the lock's memory to an election's. */
export const contextOn = <Election extends LeaderContext>(
  election: Election,
  input: ProcessInput & Options,
): Election & Context => ({
  ...election,
  headroom: TOKENS_RESERVED_MIN,
  ...sessions.sessionContext(input),
  ...registryContext(),
  lastTicket: 0,
  claims: [],
  kept: null,
  passedTo: null,
  repeated: false,
  holders: [],
  queue: [],
  streak: null,
  keepAfter: input.keepAfter ?? KEEP_AFTER,
});

export const rules = protocol<{ messages: Message; context: Context; events: Event }>()
  .include(registryRules)
  .include(keepingRules)
  .include(arbiterRules)
  .define({
    guards: {
      isTimeToRepeat: ({ context }) => sessions.isRepeating(context) && !context.repeated,
      isPastRepeating: ({ context }) => context.repeated && !sessions.isRepeating(context),
    },
    actions: {
      noteRound({ context }) {
        context.repeated = sessions.isRepeating(context);
      },
    },
  });

/** Makes up for lost messages. A region of its own would slow every step of the lock. */
const repeatingClient = rules.state({
  ...client,
  always: [
    ...client.always,
    {
      description: 'Repeats unanswered claims, and grants whose release may be lost',
      guard: 'isTimeToRepeat',
      actions: ['repeatClaims', 'repeatGrants', 'noteRound'],
    },
    { description: 'Is in a new round', guard: 'isPastRepeating', actions: 'noteRound' },
  ],
});

const { session, membership } = sessions;

export const regions = { session, lease, membership, registry, client: repeatingClient, arbiter };

export const perSection = {
  regions: ['client', 'arbiter'],
  keys: ['claims', 'kept', 'holders', 'queue', 'streak', 'repeated'],
  hints: ['streak'],
  wakeOn: [
    'sessionTerm',
    'session',
    'hasLeft',
    'sessions',
    'active',
    'enrolled',
    'highest',
    'secured',
    sessions.openSessionOf,
    sessions.hasLease,
    sessions.hasReportedAll,
    sessions.isRepeating,
    isGranting,
  ],
} as const;

/** The delays that end a lease, or the time in which an answer counts. */
export const deadlines = ['lease', 'holding', 'roundTrip'];

export const counters = ['renewal', 'renewedIn'];

export const options = {
  repeatEvery: {
    description: `Heartbeats between repeats of a request or a grant: ${sessions.ROUNDS_PER_REPEAT}, or 0 for no repeats.`,
    accepts: 'integer',
  },
  keepAfter: {
    description: `After how many grants in a row a process may keep the lock. By default, ${KEEP_AFTER}.`,
    accepts: 'integer',
  },
} as const;

const heldBy = ({ context, tags }: ProcessView<Context>): Claim[] =>
  tags.has('held') ? context.claims.filter(({ status }) => status === 'held') : [];
const holdersIn = (processes: readonly ProcessView<Context>[]): ProcessView<Context>[] =>
  processes.filter((process) => process.tags.has('held') && !process.paused && !process.crashed);

export const properties: Property<Context>[] = [
  {
    name: 'mutual-exclusion',
    description: 'Whoever holds the lock exclusively holds it alone.',
    always({ processes }) {
      const held = holdersIn(processes).flatMap(heldBy);
      return held.length <= 1 || held.every(({ shared }) => shared);
    },
    explain({ processes }) {
      const names = holdersIn(processes).map(({ id }) => processName(id));
      return `${names.join(' and ')} are inside together.`;
    },
  },
  {
    name: 'tokens-rise',
    description: "Each exclusive holder's token is above every earlier one's.",
    rising: (process) => heldBy(process).find(({ shared }) => !shared)?.token,
  },
];

export const display: Display<Context> = {
  legend: { badge: 'fencing token' },
  requests: ['resign'],
  costAssumes: 'elections, heartbeats and renewals are not counted',
  process({ id, context: { claims, kept, holders, queue, term, leader } }) {
    const token = claims.find((claim) => claim.token > 0)?.token;
    const names = holders.map((holder) => processName(holder.id)).join(', ');
    return {
      badge: token,
      notes: [
        token !== undefined && `token ${token}`,
        kept !== null && 'keeps the lock',
        leader === id && (names ? `granted to ${names}` : 'lock is free'),
        leader === id && `term ${term}`,
      ],
      queue: leader === id ? queue.map((waiter) => waiter.id) : undefined,
    };
  },
  message(sent) {
    const message = sent as LockMessage;
    if (message.type === 'GRANT' || message.type === 'PASS')
      return `${message.type}(token ${message.token})`;
    if (message.type === 'NEXT')
      return `NEXT(${processName(message.next.id)}, token ${message.next.token})`;
    const isPlain = message.type === 'REQUEST' && !message.shared && message.policy === 'wait';
    return isPlain ? `REQUEST(ticket ${message.ticket})` : undefined;
  },
};
