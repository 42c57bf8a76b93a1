/**
 * Lamport, "Time, Clocks, and the Ordering of Events in a Distributed System", 1978.
 *
 * Everyone keeps a copy of the queue of requests, sorted by timestamp. A process enters when its
 * request is first and it has heard something later from everyone, for then no earlier request
 * can still be on its way. Any later message will do, so the variants leave out a REPLY for which
 * another message stands in.
 *
 * Assumes    reliable FIFO channels, and no crashes
 * Guarantees mutual exclusion, and entry in timestamp order
 * Costs      3(n−1) messages per entry; down to 2(n−1) where replies are left out
 */
import {
  defineAlgorithm,
  lamportReceive,
  lamportTick,
  peers,
  precedes,
  protocol,
  without,
  type Algorithm,
  type Id,
  type ProcessMachine,
  type Stamped,
} from '../../packages/core/index.js';
import { dequeued, enqueued, requestOf } from './request-queue.js';

type Message =
  | { type: 'REQUEST'; stamp: number }
  | { type: 'REPLY'; stamp: number }
  | { type: 'RELEASE'; stamp: number };

interface Context {
  clock: number;
  /** The timestamp of the open request, or 0. */
  stamp: number;
  /** Every open request that this process knows of, the earliest first. */
  queue: Stamped[];
  /** The processes from which no message later than the open request has come. */
  awaited: Id[];
}

type ProtocolTypes = { messages: Message; context: Context };

const rules = protocol<ProtocolTypes>()
  .define({
    guards: {
      isFirstAndHeardAll: ({ context }) =>
        context.awaited.length === 0 && context.queue[0].id === context.id,
    },
    actions: {
      askEveryone({ context, broadcast }) {
        context.stamp = context.clock = lamportTick(context.clock);
        context.queue = enqueued(context.queue, { stamp: context.stamp, id: context.id });
        context.awaited = peers(context);
        broadcast({ type: 'REQUEST', stamp: context.stamp });
      },
      tellEveryone({ context, broadcast }) {
        context.stamp = 0;
        context.queue = dequeued(context.queue, context.id);
        context.clock = lamportTick(context.clock);
        broadcast({ type: 'RELEASE', stamp: context.clock });
      },
    },
  })
  .upon(['REQUEST', 'REPLY', 'RELEASE'], {
    guards: {
      oursIsEarlier: ({ context, event }) => precedes(context, requestOf(event)),
    },
    actions: {
      hear({ context, event }) {
        context.clock = lamportReceive(context.clock, event.stamp);
      },
      tickOff({ context, event }) {
        context.awaited = without(context.awaited, event.from);
      },
      enqueue({ context, event }) {
        context.queue = enqueued(dequeued(context.queue, event.from), requestOf(event));
      },
      dequeue({ context, event }) {
        context.queue = dequeued(context.queue, event.from);
      },
      reply: ({ context, event, send }) =>
        send(event.from, { type: 'REPLY', stamp: context.clock }),
    },
  });

const answer = {
  description: 'Queues the request and replies',
  actions: ['hear', 'enqueue', 'reply'],
} as const;
const REPLY = { description: 'Has no use for the reply', actions: 'hear' } as const;
const RELEASE = { description: 'Dequeues the request', actions: ['hear', 'dequeue'] } as const;

/** How a process with an open request answers a rival's request. By default it sends a REPLY. */
interface Omitting {
  /** Its own request is the later one, and stands in for the REPLY. */
  later?: boolean;
  /** Its own request is the earlier one, and its RELEASE will stand in. */
  earlier?: boolean;
}

function chart(id: string, omitting: Omitting): ProcessMachine<ProtocolTypes> {
  const relyOnRelease = {
    description: 'Queues the later request; its RELEASE will be the reply',
    actions: ['hear', 'enqueue'],
  } as const;
  const relyOnRequest = {
    description: 'Queues the earlier request; its own REQUEST was the reply',
    actions: ['hear', 'enqueue'],
  } as const;
  const toLater = omitting.earlier ? relyOnRelease : answer;
  const toEarlier = omitting.later ? relyOnRequest : answer;
  return rules.createMachine({
    id,
    context: () => ({ clock: 0, stamp: 0, queue: [], awaited: [] }),
    initial: 'idle',
    states: {
      idle: {
        tags: 'idle',
        description: 'Does not want the critical section',
        on: {
          acquire: {
            description: 'Stamps a request, queues it and asks everyone',
            actions: 'askEveryone',
            target: 'wanting',
          },
          REQUEST: answer,
          REPLY,
          RELEASE,
        },
      },
      wanting: {
        tags: 'wanting',
        description: 'Waits to head the queue, and for a later message from everyone',
        on: {
          REQUEST: [
            { ...toLater, guard: 'oursIsEarlier', actions: [...toLater.actions, 'tickOff'] },
            toEarlier,
          ],
          REPLY: [
            {
              description: 'Notes the reply',
              guard: 'oursIsEarlier',
              actions: ['hear', 'tickOff'],
            },
            REPLY,
          ],
          RELEASE: [
            { ...RELEASE, guard: 'oursIsEarlier', actions: [...RELEASE.actions, 'tickOff'] },
            RELEASE,
          ],
        },
        always: {
          description: 'Is first and has heard from everyone since, so enters',
          guard: 'isFirstAndHeardAll',
          target: 'held',
        },
      },
      held: {
        tags: 'held',
        description: 'Is in the critical section',
        on: {
          REQUEST: toLater,
          REPLY,
          release: {
            description: 'Leaves, dequeues its request and tells everyone',
            actions: 'tellEveryone',
            target: 'idle',
          },
        },
      },
    },
  });
}

function variant(
  name: string,
  omitting: Omitting,
  facts: { description: string; cost: string },
): Algorithm<ProcessMachine<ProtocolTypes>> {
  return defineAlgorithm({
    name,
    family: 'mutex',
    machine: chart(name, omitting),
    ...facts,
    traits: ['permission', 'static'],
    assumptions: ['reliable channels', 'FIFO', 'no crashes'],
    delays: { entry: '2', synchronization: '1' },
    counters: ['clock', 'stamp', 'queue.stamp'],
    display: {
      legend: { badge: 'stamp' },
      process: ({ context: { clock, stamp, queue } }) => ({
        notes: [stamp > 0 && `stamp ${stamp}`, `clock ${clock}`],
        badge: stamp > 0 && stamp,
        queue: queue.map(({ id }) => id),
      }),
    },
    waitsFor({ context: { id, queue, awaited } }) {
      const ahead = queue.slice(
        0,
        queue.findIndex((request) => request.id === id),
      );
      return awaited.length > 0
        ? { message: 'a later message', from: awaited }
        : { message: 'RELEASE', from: ahead.map((request) => request.id) };
    },
  });
}

export const lamport = variant(
  'lamport',
  {},
  { description: 'Everyone keeps the queue of requests, sorted by timestamp.', cost: '3(n−1)' },
);

export const lamportOmitLater = variant(
  'lamport-omit-later',
  { later: true },
  { description: 'Lamport, where a later REQUEST serves as the REPLY.', cost: '2(n−1) to 3(n−1)' },
);

export const lamportOmitEarlier = variant(
  'lamport-omit-earlier',
  { earlier: true },
  { description: 'Lamport, where a coming RELEASE serves as the REPLY.', cost: '2(n−1) to 3(n−1)' },
);

export const lamportOmitBoth = variant(
  'lamport-omit-both',
  { later: true, earlier: true },
  { description: 'Lamport, where only an idle process sends a REPLY.', cost: '2(n−1) to 3(n−1)' },
);
