/**
 * Sessions: one lease per process, which covers all its requests and grants.
 *
 * The election's lease, with the roles turned round. A process relies on its session for one lease
 * from an answer that came within a round trip. The coordinator honours it for a whole promise from
 * the question, which is longer. So a process always gives up first.
 */
import { protocol, type Id, type ProcessInput } from '../../packages/core/index.js';
import { floorOf } from '../election/majority-election-leases.js';
import {
  electionRules,
  type ElectionContext,
  type ElectionMessage,
} from '../election/majority-election-rules.js';

export type SessionMessage =
  | { type: 'RENEW'; term: number; session: number; renewal: number }
  | { type: 'RENEWED'; session: number; renewal: number };

export const sessionMessages: SessionMessage[] = [
  { type: 'RENEW', term: 0, session: 0, renewal: 0 },
  { type: 'RENEWED', session: 0, renewal: 0 },
];

export interface SessionContext {
  /** The number of the process's latest session, and the term for which it asked for it. */
  session: number;
  sessionTerm: number;
  renewal: number;
  /** That number while the session is open, or else 0. */
  openSession: number;

  /** At the coordinator: each process's session, and for how many sweeps it has been silent. */
  sessions: Record<Id, number>;
  silence: Record<Id, number>;
  /** No grant of an earlier coordinator can still be held. */
  granting: boolean;
  lastToken: number;
}

export const sessionContext = (input: ProcessInput): SessionContext => ({
  session: floorOf(input.stored?.session, input.startedAt),
  sessionTerm: 0,
  renewal: 0,
  openSession: 0,
  sessions: {},
  silence: {},
  granting: false,
  lastToken: 0,
});

const SWEEPS_PER_PROMISE = 4;

export const sessionRules = protocol<{
  messages: ElectionMessage | SessionMessage;
  context: ElectionContext & SessionContext;
}>()
  .include(electionRules)
  .define({
    delays: { sweep: ({ context }) => Math.ceil(context.timing.promise / SWEEPS_PER_PROMISE) },
    guards: {
      knowsCoordinator: ({ context }) => context.leader !== null,
      termIsOver: ({ context }) => context.leader === null || context.term !== context.sessionTerm,
      isCoordinator: ({ context }) => context.leader === context.id,
      isNotCoordinator: ({ context }) => context.leader !== context.id,
      allHaveSessions: ({ context }) => context.members.every((id) => id in context.sessions),
    },
    actions: {
      numberSession({ context }) {
        context.session++;
        context.sessionTerm = context.term;
      },
      renew({ context, send }) {
        const { sessionTerm: term, session } = context;
        send(context.leader!, { type: 'RENEW', term, session, renewal: ++context.renewal });
      },
      openSession({ context }) {
        context.openSession = context.session;
      },
      closeSession({ context }) {
        context.sessionTerm = context.renewal = context.openSession = 0;
      },
      startGranting({ context }) {
        context.granting = true;
        context.lastToken = context.term;
      },
      dropSilentSessions({ context }) {
        for (const id of context.members) {
          if (!(id in context.sessions) || ++context.silence[id] <= SWEEPS_PER_PROMISE) continue;
          delete context.sessions[id];
          delete context.silence[id];
        }
      },
      dropAllSessions({ context }) {
        context.sessions = {};
        context.silence = {};
        context.granting = false;
        context.lastToken = 0;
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
        context.sessions[from] = session;
        context.silence[from] = 0;
        send(from, { type: 'RENEWED', session, renewal });
      },
    },
  })
  .upon('RENEWED', {
    guards: {
      isForThisRenewal: ({ context, event }) =>
        event.session === context.session && event.renewal === context.renewal,
    },
  })
  .upon('suspect', {
    guards: { isOurCoordinator: ({ context, event }) => event.id === context.leader },
  });

const awaitingAnswer = (state: string): ReturnType<typeof sessionRules.state> => ({
  description: "Waits for the coordinator's answer",
  entry: 'renew',
  on: {
    RENEWED: {
      description: 'Starts a new lease',
      guard: 'isForThisRenewal',
      actions: 'openSession',
      target: '#open',
      reenter: true,
    },
  },
  after: { roundTrip: { description: 'Asks afresh', target: state, reenter: true } },
});

export const session = sessionRules.state({
  description: "The process's lease from the coordinator",
  initial: 'closed',
  states: {
    closed: {
      id: 'closed',
      description: 'May hold nothing',
      entry: 'closeSession',
      always: {
        description: 'Asks for a new session',
        guard: 'knowsCoordinator',
        actions: 'numberSession',
        target: 'attached',
      },
    },
    attached: {
      description: 'Deals with one coordinator in one term',
      initial: 'opening',
      always: { description: 'The coordinator has changed', guard: 'termIsOver', target: 'closed' },
      on: {
        suspect: {
          description: 'May have lost messages',
          guard: 'isOurCoordinator',
          target: 'closed',
        },
      },
      states: {
        opening: awaitingAnswer('opening'),
        open: {
          id: 'open',
          description: 'May ask and hold, for one lease from the last answer',
          initial: 'fresh',
          after: { lease: { description: 'The lease has run out', target: '#closed' } },
          states: {
            fresh: {
              description: 'Has just been confirmed',
              after: { beat: { description: 'Is due to renew', target: 'extending' } },
            },
            extending: awaitingAnswer('extending'),
          },
        },
      },
    },
  },
});

export const registry = sessionRules.state({
  description: "The coordinator's record of sessions",
  initial: 'dormant',
  states: {
    dormant: {
      description: 'Is not the coordinator',
      always: { description: 'Has been elected', guard: 'isCoordinator', target: 'serving' },
    },
    serving: {
      description: 'Confirms sessions',
      initial: 'waitingOut',
      always: {
        description: 'Has stepped down',
        guard: 'isNotCoordinator',
        actions: 'dropAllSessions',
        target: 'dormant',
      },
      on: {
        RENEW: {
          description: 'Confirms the session',
          guard: 'isLatestSession',
          actions: 'confirm',
        },
      },
      states: {
        waitingOut: {
          description: "Grants nothing while an earlier coordinator's grant may be held",
          always: {
            description: 'Everyone has given up its old session',
            guard: 'allHaveSessions',
            actions: 'startGranting',
            target: 'granting',
          },
          after: {
            promise: {
              description: 'Every old session has run out',
              actions: 'startGranting',
              target: 'granting',
            },
          },
        },
        granting: {
          description: 'Lets the arbiter grant',
          after: {
            sweep: {
              description: 'Ends sessions that were silent for a whole promise',
              actions: 'dropSilentSessions',
              target: 'granting',
              reenter: true,
            },
          },
        },
      },
    },
  },
});
