/** The messages, memory and named rules of the majority election. */
import {
  predecessorOf,
  protocol,
  type Id,
  type ProcessInput,
} from '../../../packages/core/index.js';
import { hasMajority, isForThisTerm, noteBacker } from '../../voting.js';
import { floorOf, timingOf, type Timing } from './leases.js';

export type ElectionMessage =
  | { type: 'POLL' }
  | { type: 'WILLING'; highest: number }
  | { type: 'CANDIDATE'; term: number }
  | { type: 'VOTE'; term: number }
  | { type: 'HEARTBEAT'; term: number; round: number; highest: number }
  | { type: 'ACK'; term: number; round: number }
  | { type: 'RESIGN'; term: number };

export const electionMessages: ElectionMessage[] = [
  { type: 'POLL' },
  { type: 'WILLING', highest: 0 },
  { type: 'CANDIDATE', term: 0 },
  { type: 'VOTE', term: 0 },
  { type: 'HEARTBEAT', term: 0, round: 0, highest: 0 },
  { type: 'ACK', term: 0, round: 0 },
  { type: 'RESIGN', term: 0 },
];

export interface ElectionContext {
  timing: Timing;
  /** The process may have made a promise that it has forgotten. */
  restarted: boolean;
  leader: Id | null;
  /** The term that the process stands for, leads or supports, or 0. */
  term: number;
  /** It votes only for terms above this. */
  highest: number;
  /** Who has answered the open poll, candidacy or heartbeat, the process itself included. */
  backers: Id[];
  /** Counts the heartbeats of the term. */
  round: number;
  /** How many numbers above its term a new coordinator reserves. A lock makes tokens of them. */
  headroom: number;
  /** The `highest` that the open heartbeat carries. */
  proposed: number;
  /** The `highest` that a majority has taken on. Every later term is above it. */
  secured: number;
}

export const electionContext = (input: ProcessInput & { lease?: number }): ElectionContext => ({
  timing: timingOf(input.members.indexOf(input.id), input.maxDelay, input.lease),
  restarted: input.restarted ?? false,
  leader: null,
  term: 0,
  highest: floorOf(input.stored?.highest, input.startedAt),
  backers: [],
  round: 0,
  headroom: 0,
  proposed: 0,
  secured: 0,
});

export const electionRules = protocol<{
  messages: ElectionMessage;
  context: ElectionContext;
  options: { lease?: number };
}>()
  .define({
    delays: {
      beat: ({ context }) => context.timing.beat,
      roundTrip: ({ context }) => context.timing.roundTrip,
      lease: ({ context }) => context.timing.lease,
      promise: ({ context }) => context.timing.promise,
      stagger: ({ context }) => context.timing.stagger,
    },
    guards: {
      isFirstStart: ({ context }) => !context.restarted,
      hasMajority,
    },
    actions: {
      forgetTerm({ context }) {
        context.restarted = false;
        context.leader = null;
        context.backers = [];
        context.term = context.round = context.proposed = context.secured = 0;
      },
      poll({ context, broadcast }) {
        context.backers = [context.id];
        broadcast({ type: 'POLL' });
      },
      stand({ context, broadcast }) {
        context.term = ++context.highest;
        context.backers = [context.id];
        broadcast({ type: 'CANDIDATE', term: context.term });
      },
      takeOffice({ context }) {
        context.leader = context.id;
        context.highest += context.headroom;
      },
      sendHeartbeat({ context, broadcast }) {
        const { term, highest } = context;
        context.backers = [context.id];
        context.proposed = highest;
        broadcast({ type: 'HEARTBEAT', term, round: ++context.round, highest });
      },
      secure({ context }) {
        context.backers = [];
        context.secured = context.proposed;
      },
      announceResignation: ({ context, broadcast }) =>
        broadcast({ type: 'RESIGN', term: context.term }),
    },
  })
  .upon('POLL', {
    guards: {
      outranksUs: ({ context: { id, members }, event }) =>
        members.indexOf(event.from) < members.indexOf(id),
    },
    actions: {
      showWilling: ({ context, event, send }) =>
        send(event.from, { type: 'WILLING', highest: context.highest }),
    },
  })
  .upon('WILLING', {
    actions: {
      learnHighest({ context, event }) {
        context.highest = Math.max(context.highest, event.highest);
      },
    },
  })
  .upon('CANDIDATE', {
    guards: { isNewTerm: ({ context, event }) => event.term > context.highest },
    actions: {
      vote({ context, event, send }) {
        context.term = context.highest = event.term;
        send(event.from, { type: 'VOTE', term: event.term });
      },
    },
  })
  .upon('HEARTBEAT', {
    guards: { isNotOutdated: ({ context, event }) => event.term >= context.term },
    actions: {
      follow({ context, event: { from, term, round, highest }, send }) {
        context.leader = from;
        context.term = term;
        context.round = round;
        context.highest = Math.max(context.highest, highest);
        send(from, { type: 'ACK', term, round });
      },
    },
  })
  .upon('ACK', {
    guards: {
      isForThisRound: ({ context, event }) =>
        event.term === context.term && event.round === context.round,
    },
  })
  .upon(['VOTE', 'RESIGN'], {
    guards: {
      isForThisTerm,
      passesToUs: ({ context, event }) =>
        event.term === context.term && predecessorOf(context) === event.from,
    },
  })
  .upon(['WILLING', 'VOTE', 'ACK'], {
    actions: { noteBacker },
  });
