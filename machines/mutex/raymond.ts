/**
 * Raymond, "A Tree-Based Algorithm for Distributed Mutual Exclusion", 1989.
 *
 * The processes form a tree whose edges all point to the token. Requests follow the arrows, and the
 * token comes back the same way and turns them round. Each process asks once for all behind it.
 *
 * Assumes    reliable channels, in any order, and no crashes
 * Guarantees mutual exclusion, and that every request is served
 * Costs      at most twice the tree's diameter per entry, which is O(log n)
 */
import { defineAlgorithm, protocol, type Id } from '../../packages/core/index.js';

type Message = { type: 'REQUEST' } | { type: 'TOKEN' };

interface Context {
  /** The neighbour on the way to the token, or this process if it has the token. */
  holder: Id;
  /** Who has asked here, in order: neighbours, and this process itself. */
  queue: Id[];
  /** Has asked the holder, and the token has not come yet. */
  asked: boolean;
}

const rules = protocol<{ messages: Message; context: Context }>()
  .define({
    guards: {
      weAreNext: ({ context: { id, holder, queue } }) => holder === id && queue[0] === id,
      neighbourIsNext: ({ context: { id, holder, queue } }) => holder === id && queue.length > 0,
      mustAsk: ({ context: { id, holder, queue, asked } }) =>
        holder !== id && queue.length > 0 && !asked,
    },
    actions: {
      queueSelf({ context }) {
        context.queue.push(context.id);
      },
      leaveQueue({ context }) {
        context.queue.shift();
      },
      ask({ context, send }) {
        context.asked = true;
        send(context.holder, { type: 'REQUEST' });
      },
      takeToken({ context }) {
        context.holder = context.id;
        context.asked = false;
      },
      passToken({ context, send }) {
        [context.holder, ...context.queue] = context.queue;
        send(context.holder, { type: 'TOKEN' });
      },
    },
  })
  .upon('REQUEST', {
    actions: {
      queueSender({ context, event }) {
        context.queue.push(event.from);
      },
    },
  });

const relay = [
  { description: 'Passes the token on', guard: 'neighbourIsNext', actions: 'passToken' },
  { description: 'Asks for the token', guard: 'mustAsk', actions: 'ask' },
] as const;

const machine = rules.createMachine({
  id: 'raymond',
  context({ id, members, restarted }) {
    // A binary tree in the order of `members`. Its root has the token, unless it has restarted.
    const position = members.indexOf(id);
    const root = restarted ? (members[1] ?? id) : id;
    return { holder: position > 0 ? members[(position - 1) >> 1] : root, queue: [], asked: false };
  },
  initial: 'idle',
  states: {
    idle: {
      tags: 'idle',
      description: 'Does not want the critical section',
      on: {
        acquire: { description: 'Joins its own queue', actions: 'queueSelf', target: 'wanting' },
      },
      always: relay,
    },
    wanting: {
      tags: 'wanting',
      description: 'Waits for the token, and for its turn',
      always: [
        {
          description: 'Is next, so enters',
          guard: 'weAreNext',
          actions: 'leaveQueue',
          target: 'held',
        },
        ...relay,
      ],
    },
    held: {
      tags: 'held',
      description: 'Is in the critical section',
      on: { release: { description: 'Leaves', target: 'idle' } },
    },
  },
  on: {
    REQUEST: { description: 'Queues the neighbour', actions: 'queueSender' },
    TOKEN: { description: 'Takes the token', actions: 'takeToken' },
  },
});

export const raymond = defineAlgorithm({
  name: 'raymond',
  family: 'mutex',
  machine,
  description: 'Requests climb a tree towards the token.',
  traits: ['token', 'dynamic'],
  assumptions: ['reliable channels', 'no crashes'],
  cost: 'O(log n)',
  waitsFor: ({ context }) => ({ message: 'TOKEN', from: context.asked ? [context.holder] : [] }),
  display: {
    tokens: ['TOKEN'],
    process: ({ id, context: { holder, queue } }) => ({
      parent: holder,
      marks: [holder === id && 'token'],
      queue,
    }),
  },
});
