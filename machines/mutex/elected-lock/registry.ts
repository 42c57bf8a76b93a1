/**
 * The coordinator's side of sessions.
 *
 * A new coordinator knows no holder. It grants nothing until everyone who may hold a lock has
 * reported, or until the leases of those who have not are over.
 */
import { not } from '../../../packages/core/authoring/guards.js';
import { protocol, undraft, without, type Id } from '../../../packages/core/index.js';
import { beatsIn, type LeaderContext, type LeaderEvent } from '../../election/leases.js';
import {
  sessionRules,
  type SessionContext,
  type SessionEvent,
  type SessionMessage,
} from './sessions.js';

export interface RegistryContext {
  /** Each process's latest session, or 0 while it is still reporting what it holds. */
  sessions: Record<Id, number>;
  /**
   * Those of them that have been silent for one heartbeat, for two, and so on. Every renewal changes
   * this, and a list of a thousand is far quicker to copy than a table.
   */
  silent: Id[][];
  /** Who may hold a lock and has yet to report, or `null` if that is not known. */
  awaited: Id[] | null;
  /** In an open group: those with a session and those awaited, for the election to write down. */
  clients?: Id[] | null;
  lastToken: number;
}

export const registryContext = (): RegistryContext => ({
  sessions: {},
  silent: [],
  awaited: null,
  lastToken: 0,
});

/** It is the coordinator, and every grant of an earlier one is known, or over. */
export const isGranting = ({ awaited }: RegistryContext): boolean => awaited?.length === 0;

const idsIn = (table: Record<Id, number>): Id[] => Object.keys(undraft(table)).map(Number);

/** Who may hold a lock, or `null` if that is not known. */
const clientsOf = ({ sessions, awaited }: RegistryContext): Id[] | null =>
  awaited && [...new Set([...idsIn(sessions), ...awaited])].sort((a, b) => a - b);

export function listClients(context: RegistryContext & { register?: Id }): void {
  if (context.register !== undefined) context.clients = clientsOf(context);
}

const trimmed = (lists: Id[][]): Id[][] =>
  lists.slice(0, lists.findLastIndex((ids) => ids.length > 0) + 1);

export function endSilence(context: RegistryContext, id: Id): void {
  const silent = undraft(context.silent);
  if (!silent.some((ids) => ids.includes(id))) return;
  context.silent = trimmed(silent.map((ids) => (ids.includes(id) ? without(ids, id) : ids)));
}

function forget(context: RegistryContext & SessionContext, id: Id): void {
  delete context.sessions[id];
  endSilence(context, id);
  listClients(context);
}

export const registryRules = protocol<{
  messages: SessionMessage;
  context: LeaderContext & SessionContext & RegistryContext;
  events: LeaderEvent | SessionEvent;
}>()
  .include(sessionRules)
  .define({
    guards: {
      isCoordinator: ({ context }) => context.leader === context.id,
      allHaveReported: ({ context }) => isGranting(context),
    },
    actions: {
      awaitReports({ context }) {
        context.lastToken = context.term;
        context.awaited =
          context.roster ?? (context.register === undefined ? [...context.members] : null);
        context.roster = null;
        listClients(context);
      },
      awaitNobody({ context }) {
        context.awaited = [];
        listClients(context);
      },
      countSilence({ context }) {
        const silent = undraft(context.silent);
        const already = new Set(silent.flat());
        const heard = idsIn(context.sessions).filter((id) => !already.has(id));
        context.silent = trimmed([heard, ...silent]);
      },
      handOver({ context, send }) {
        // An open group's roster is in its register.
        const ids = context.register === undefined && clientsOf(context);
        // The election has forgotten the term, but the lease that this process gave itself has not.
        const term = context.lease?.term;
        if (ids && term) send(idsIn(context.sessions), { type: 'HANDOVER', term, ids });
      },
      dropAllSessions({ context }) {
        Object.assign(context, registryContext());
        listClients(context);
      },
    },
  })
  .upon('RENEW', {
    guards: {
      isLatestSession: ({ context, event }) =>
        event.term === context.term && event.session >= (context.sessions[event.from] ?? 0),
    },
    actions: {
      confirm({ context, event: { from, session, renewal }, send }) {
        const isNew = context.sessions[from] !== session;
        context.sessions[from] = session;
        endSilence(context, from);
        if (isNew) listClients(context);
        if (context.awaited?.includes(from)) context.awaited = without(context.awaited, from);
        send(from, { type: 'RENEWED', session, renewal });
      },
      dropSilentSessions({ context }) {
        const limit = beatsIn(context.timing.promise, context.timing);
        for (const id of undraft(context.silent)
          .slice(limit - 1)
          .flat())
          forget(context, id);
      },
    },
  })
  .upon('stopped', {
    actions: {
      dropSession({ context, event }) {
        context.awaited &&= without(context.awaited, event.id);
        forget(context, event.id);
      },
    },
  });

// A message, not a timer, ends a wait. After a pause, a timer might fire just before the one that
// ends the coordinator's own lease, and lead to a grant that it has no right to make.
const confirm = {
  description: 'Confirms the session, and ends those that were silent for a whole promise',
  guard: 'isLatestSession',
  actions: ['confirm', 'dropSilentSessions'],
} as const;

const knowsEveryHolder = {
  description: 'Knows every holder',
  guard: 'allHaveReported',
  actions: 'awaitNobody',
  target: 'granting',
} as const;

export const registry = registryRules.state({
  description: "The coordinator's record of sessions",
  initial: 'dormant',
  states: {
    dormant: {
      description: 'Is not the coordinator',
      always: {
        description: 'Has been elected',
        guard: 'isCoordinator',
        actions: 'awaitReports',
        target: 'serving',
      },
    },
    serving: {
      description: 'Confirms sessions',
      initial: 'waitingOut',
      always: {
        description: 'Has stepped down, and says who may hold a lock',
        guard: not('isCoordinator'),
        actions: ['handOver', 'dropAllSessions'],
        target: 'dormant',
      },
      on: {
        RENEW: confirm,
        ticked: { description: 'Counts a heartbeat of silence', actions: 'countSilence' },
        stopped: { description: 'Ends its session at once', actions: 'dropSession' },
      },
      states: {
        waitingOut: {
          description: "Grants nothing while an earlier coordinator's grant may be unknown",
          always: knowsEveryHolder,
          after: {
            promise: {
              description: 'Has waited until every old lease is over',
              target: 'waitedOut',
            },
          },
        },
        waitedOut: {
          description: 'Waits for the next renewal',
          always: knowsEveryHolder,
          on: {
            RENEW: {
              description: 'Is still the coordinator',
              guard: 'isLatestSession',
              actions: ['confirm', 'awaitNobody'],
              target: 'granting',
            },
          },
        },
        granting: { description: 'Lets the arbiter grant' },
      },
    },
  },
});
