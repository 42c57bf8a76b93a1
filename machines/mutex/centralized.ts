/**
 * The central server algorithm, as in every textbook.
 *
 * The process with the highest id keeps the holder and a queue. A client asks it, enters on GRANT
 * and says when it has left. DENIED means "queued": the client waits on and does not ask again.
 *
 * Assumes    reliable channels, in any order, and no crashes
 * Guarantees mutual exclusion, and entry in the order in which requests reach the coordinator
 * Costs      3 messages per entry, and a fourth if the request is denied
 */
import {
  defineAlgorithm,
  including,
  undraft,
  processName,
  protocol,
  type Id,
} from '../../packages/core/index.js';

type Message = { type: 'REQUEST' } | { type: 'GRANT' } | { type: 'DENIED' } | { type: 'RELEASE' };

interface Context {
  coordinator: Id;
  silent: boolean;
  holder: Id | null;
  queue: Id[];
}

const rules = protocol<{ messages: Message; context: Context; options: { silent?: boolean } }>()
  .define({
    actions: {
      request: ({ context, send }) => send(context.coordinator, { type: 'REQUEST' }),
      release: ({ context, send }) => send(context.coordinator, { type: 'RELEASE' }),
      grant: ({ context, send }) => send(context.holder!, { type: 'GRANT' }),
      admitNext({ context }) {
        [context.holder, ...context.queue] = undraft(context.queue);
      },
      vacate({ context }) {
        context.holder = null;
      },
    },
  })
  .upon('REQUEST', {
    guards: { staysSilent: ({ context }) => context.silent },
    actions: {
      enqueue({ context, event }) {
        context.queue = [...undraft(context.queue), event.from];
      },
      deny: ({ event, send }) => send(event.from, { type: 'DENIED' }),
    },
  })
  .upon('RELEASE', {
    guards: {
      isFromHolder: ({ context, event }) => event.from === context.holder,
      passesToNext: ({ context, event }) =>
        event.from === context.holder && context.queue.length > 0,
    },
  });

/** The side that wants the critical section. */
const client = {
  description: 'Asks for the critical section',
  initial: 'idle',
  states: {
    idle: {
      tags: 'idle',
      description: 'Does not want the critical section',
      on: {
        acquire: { description: 'Asks the coordinator', actions: 'request', target: 'wanting' },
      },
    },
    wanting: {
      tags: 'wanting',
      description: 'Waits for the grant',
      on: {
        GRANT: { description: 'Enters', target: 'held' },
        DENIED: { description: 'Is in the queue, and waits on' },
      },
    },
    held: {
      tags: 'held',
      description: 'Is in the critical section',
      on: {
        release: { description: 'Leaves and says so', actions: 'release', target: 'idle' },
      },
    },
  },
} as const;

/** The side that grants it. Every process has this region, but only the coordinator gets requests. */
const arbiter = {
  description: "The coordinator's side",
  initial: 'free',
  states: {
    free: {
      description: 'Has no grant out',
      on: {
        REQUEST: {
          description: 'Grants at once',
          actions: ['enqueue', 'admitNext', 'grant'],
          target: 'taken',
        },
      },
    },
    taken: {
      description: 'Has granted the critical section',
      on: {
        REQUEST: [
          { description: 'Queues the request', guard: 'staysSilent', actions: 'enqueue' },
          { description: 'Queues the request and says so', actions: ['enqueue', 'deny'] },
        ],
        RELEASE: [
          {
            description: 'Grants the head of the queue',
            guard: 'passesToNext',
            actions: ['admitNext', 'grant'],
          },
          {
            description: 'Takes the critical section back',
            guard: 'isFromHolder',
            actions: 'vacate',
            target: 'free',
          },
        ],
      },
    },
  },
} as const;

const coordinatorOf = (members: readonly Id[]): Id => Math.max(...members);

const chart = rules.chart({
  id: 'centralized',
  context: ({ members, silent = false }) => ({
    coordinator: coordinatorOf(members),
    silent,
    holder: null,
    queue: [],
  }),
  type: 'parallel',
  states: { client, arbiter },
});

export const centralized = defineAlgorithm({
  name: 'centralized',
  family: 'mutex',
  machine: rules.createMachine(chart),
  description: 'One coordinator grants the critical section from a queue.',
  traits: ['permission', 'static'],
  assumptions: ['reliable channels', 'no crashes'],
  cost: '3 to 4',
  delays: { entry: '2', synchronization: '2' },
  options: {
    silent: { description: 'Queue a request without answering DENIED.', accepts: 'boolean' },
  },
  requesters(members) {
    const coordinator = coordinatorOf(members);
    return members.length > 1 ? members.filter((id) => id !== coordinator) : members;
  },
  waitsFor: ({ context, tags }) =>
    tags.has('wanting') ? { message: 'GRANT', from: [context.coordinator] } : undefined,
  display: {
    process({ id, context: { coordinator, holder, queue } }) {
      if (id !== coordinator) return {};
      return {
        marks: ['leader'],
        notes: [holder === null ? 'lock is free' : `granted to ${processName(holder)}`],
        queue,
      };
    },
  },
});

const lowestFirst = rules.upon('REQUEST', {
  actions: {
    enqueue({ context, event }) {
      context.queue = including(context.queue, event.from);
    },
  },
});

export const centralizedUnfair = defineAlgorithm({
  ...centralized,
  name: 'centralized-unfair',
  machine: lowestFirst.createMachine({ ...chart, id: 'centralized-unfair' }),
  description: 'A coordinator that always grants the lowest id that waits.',
  defaults: { nodes: 4 },
  lesson: {
    flaw: 'Two clients that keep asking starve a third.',
    command: 'quorate check centralized-unfair',
  },
});
