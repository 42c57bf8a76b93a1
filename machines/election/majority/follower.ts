/** The states of the majority election in which a process does not stand. */
import { and } from '../../../packages/core/authoring/guards.js';
import { electionRules as rules } from './rules.js';

export const follow = {
  description: 'Follows the coordinator and promises so',
  actions: ['forgetTerm', 'noteCoordinator', 'acknowledge'],
  target: '#bound',
} as const;

export const vote = {
  description: 'Votes for a term above all that it knows',
  guard: 'isNewTerm',
  actions: ['forgetTerm', 'vote'],
  target: '#bound',
} as const;

/** What a process does while no promise binds it. */
const uncommitted = {
  POLL: { description: 'Would vote', actions: 'showWilling' },
  CANDIDATE: vote,
  HEARTBEAT: follow,
} as const;

const succeed = {
  description: 'Is the successor, so stands',
  actions: ['passOnResignation', 'forgetTerm'],
  target: '#polling',
} as const;

const sittingOut = rules.state({
  description: 'May have forgotten a promise, so supports nobody',
  on: {
    HELLO: {
      description: 'Answers, and asks one that may have missed its own HELLO',
      guard: 'hasYetToAnswerUs',
      actions: ['welcome', 'repeatHello'],
    },
    WELCOME: [
      {
        description: 'Learns who leads',
        guard: and(['answersOurHello', 'isNotOutdated']),
        actions: ['noteCoordinator', 'noteBacker'],
      },
      {
        description: 'Counts the answer',
        guard: 'answersOurHello',
        actions: ['learnHighest', 'noteBacker'],
      },
    ],
    HEARTBEAT: {
      description: 'Learns who leads, and promises nothing',
      guard: 'isNotOutdated',
      actions: 'noteCoordinator',
    },
    RESIGN: { description: 'Learns of it', guard: 'isForThisTerm', actions: 'forgetCoordinator' },
  },
  always: [
    { description: 'Has no past', guard: 'isFirstStart', target: 'unbound' },
    {
      description: 'Has every answer, and follows the coordinator',
      guard: and(['allHaveAnswered', 'knowsCoordinator']),
      actions: ['endSittingOut', 'acknowledge'],
      target: 'bound',
    },
    {
      description: 'Has every answer, and stands first',
      guard: and(['allHaveAnswered', 'isFirstMember', 'isEligible']),
      actions: 'endSittingOut',
      target: '#polling',
    },
    {
      description: 'Has every answer, and would vote for the first member',
      guard: 'allHaveAnswered',
      actions: ['endSittingOut', 'offerSupport'],
      target: 'unbound',
    },
  ],
  after: {
    // By then the clock has moved on, so the next start counts from a higher number than this one.
    instant: { description: 'Asks whether anyone relies on an old promise', actions: 'sayHello' },
    promise: {
      description: 'Has waited until any old promise is over',
      actions: ['raiseFloor', 'endSittingOut'],
      target: 'unbound',
    },
  },
});

const stand = { guard: 'isEligible', target: '#polling' } as const;

export const follower = rules.state({
  tags: 'follower',
  description: 'Does not stand',
  initial: 'sittingOut',
  states: {
    sittingOut,
    unbound: {
      id: 'unbound',
      description: 'Knows no coordinator',
      entry: 'forgetTerm',
      on: {
        ...uncommitted,
        elect: { ...stand, description: 'Stands at once' },
        volunteer: { description: 'Stands again', actions: 'volunteer', target: '#polling' },
      },
      after: { stagger: { ...stand, description: 'Has heard of no candidate, so stands' } },
    },
    bound: {
      id: 'bound',
      description: 'Has promised its support, so ignores candidates',
      on: {
        HEARTBEAT: {
          description: 'Promises again',
          guard: 'isNotOutdated',
          actions: ['noteCoordinator', 'acknowledge'],
          target: 'bound',
          reenter: true,
        },
        RESIGN: [
          { ...succeed, guard: 'passesToUs' },
          { description: 'Is released', guard: 'isForThisTerm', target: 'unbound' },
        ],
        stopped: [
          { ...succeed, guard: 'isNextAfterCoordinator' },
          { description: 'Is released', guard: 'isOurCoordinator', target: 'unbound' },
        ],
      },
      after: { promise: { description: 'Has heard no more, so is free again', target: 'unbound' } },
    },
    standingAside: {
      id: 'standingAside',
      description: 'Has resigned, and lets the others stand first',
      entry: 'forgetTerm',
      on: uncommitted,
      always: { description: 'Has no successor', guard: 'isAlone', target: 'unbound' },
      after: { promise: { description: 'Has seen nobody take over', target: 'unbound' } },
    },
  },
});
