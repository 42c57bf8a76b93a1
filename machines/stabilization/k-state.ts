/**
 * Dijkstra, "Self-stabilizing Systems in Spite of Distributed Control", 1974, by messages.
 *
 * Each process holds a value below K. The first is privileged when its value equals its
 * predecessor's, and then adds one; any other when it differs, and then copies it. Nobody can read a
 * neighbour, so each sends its value again whenever the last one has been acknowledged.
 *
 * Every copy of a value is one more member of Dijkstra's ring. That makes 2n, so K is 2n−1.
 *
 * Assumes    reliable channels, and no crashes
 * Guarantees from any values, the ring comes to have exactly one privilege, and keeps it
 * Costs      a VALUE or its ACK on every link at all times
 */
import {
  defineAlgorithm,
  processName,
  protocol,
  QuorateError,
  successorOf,
  type Family,
  type Id,
  type World,
} from '../../packages/core/index.js';

type Message = { type: 'VALUE'; value: number } | { type: 'ACK' };

interface Context {
  k: number;
  value: number;
  /** Its copy of the predecessor's value. */
  seen: number;
  successor: Id;
}

const safeK = (members: readonly Id[]): number => Math.max(2, 2 * members.length - 1);

type Process = Context & { id: Id; members: readonly Id[] };

const isFirst = ({ id, members }: Process): boolean => id === members[0];
const isPrivileged = (process: Process): boolean =>
  isFirst(process) ? process.seen === process.value : process.seen !== process.value;

const rules = protocol<{
  messages: Message;
  context: Context;
  options: { k?: number; value?: number; seen?: number };
}>()
  .define({
    guards: {
      isFirst: ({ context }) => isFirst(context),
      isPrivileged: ({ context }) => isPrivileged(context),
      isNotPrivileged: ({ context }) => !isPrivileged(context),
      hasNeighbour: ({ context }) => context.members.length > 1,
    },
    actions: {
      addOne({ context }) {
        context.value = (context.value + 1) % context.k;
      },
      copy({ context }) {
        context.value = context.seen;
      },
      sendValue: ({ context, send }) =>
        send(context.successor, { type: 'VALUE', value: context.value }),
    },
  })
  .upon('VALUE', {
    actions: {
      noteAndAcknowledge({ context, event, send }) {
        context.seen = event.value;
        send(event.from, { type: 'ACK' });
      },
    },
  });

const machine = rules.createMachine({
  id: 'k-state',
  context({ id, members, k = safeK(members), value = 0, seen = 0 }) {
    if (![value, seen].every((given) => Number.isInteger(given) && given >= 0 && given < k)) {
      throw new Error(`value and seen must be whole numbers from 0 to ${k - 1}`);
    }
    const successor = successorOf({ id, members });
    return { k, value, seen: successor === id ? value : seen, successor };
  },
  initial: 'waiting',
  states: {
    waiting: {
      description: 'Has no privilege',
      on: { ACK: { description: 'Sends its value again', actions: 'sendValue' } },
      always: { description: 'Gains the privilege', guard: 'isPrivileged', target: 'privileged' },
    },
    privileged: {
      tags: ['privileged', 'token'],
      description: 'Has the privilege, and moves as soon as its link is free',
      on: {
        ACK: [
          {
            description: 'Is the first, so adds one to its value',
            guard: 'isFirst',
            actions: ['addOne', 'sendValue'],
          },
          { description: "Copies its predecessor's value", actions: ['copy', 'sendValue'] },
        ],
      },
      always: { description: 'Loses the privilege', guard: 'isNotPrivileged', target: 'waiting' },
    },
  },
  on: {
    ready: { description: 'Sends its value', guard: 'hasNeighbour', actions: 'sendValue' },
    VALUE: { description: "Notes its predecessor's value", actions: 'noteAndAcknowledge' },
  },
});

/** Where the privileges are: at a process, or on their way to one whose copy is out of date. */
function privileges({ processes }: World<Context>): string[] {
  const places: string[] = [];
  processes.forEach(({ id, context, tags }, index) => {
    const predecessor = processes.at(index - 1)!;
    if (context.seen !== predecessor.context.value) places.push(`on its way to ${processName(id)}`);
    if (tags.has('privileged')) places.push(`at ${processName(id)}`);
  });
  return places;
}

const stabilization: Family = {
  name: 'stabilization',
  tags: ['privileged'],
  properties: [
    {
      name: 'someone-is-privileged',
      description: 'Some process has the privilege.',
      sometimes: { atLeast: 1, of: ({ tags }) => tags.has('privileged') },
    },
  ],
};

export const kState = defineAlgorithm({
  name: 'k-state',
  family: stabilization,
  machine,
  description: 'From any corrupted state, a ring returns to exactly one privilege.',
  traits: ['ring', 'token'],
  assumptions: ['reliable channels', 'no crashes'],
  cost: '2n per round trip',
  options: {
    k: {
      description: 'How many values there are. The default, 2n−1, always converges.',
      accepts: 'integer',
      resolve(k, members) {
        if (k === 0 || k === 1) throw new QuorateError(`expected 2 or more values, not ${k}.`);
        return k ?? safeK(members);
      },
    },
  },
  arbitrary: ({ k }) => ({ value: Number(k), seen: Number(k) }),
  shown: ['value'],
  endless: { settle: 6 },
  properties: [
    {
      name: 'one-privilege',
      description: 'From some moment on there is exactly one privilege.',
      eventually: (world) => privileges(world).length === 1,
      explain(world) {
        const places = privileges(world);
        return `There are ${places.length} privileges: ${places.join(', ')}.`;
      },
    },
    {
      name: 'keeps-turning',
      description: 'Every link goes on carrying values.',
      eventually: ({ members, messages }) =>
        members.length === 1 || messages.length >= members.length,
      explain: ({ members, messages }) =>
        `Only ${messages.length} of the ${members.length} links still carry a VALUE or its ACK.`,
    },
    {
      name: 'privilege-returns',
      description: 'The first process has the privilege again and again.',
      infinitelyOften: {
        atLeast: 1,
        of: ({ context, tags }) => isFirst(context) && tags.has('privileged'),
      },
    },
    {
      name: 'privilege-moves-on',
      description: 'A process that has the privilege passes it on, unless it is alone.',
      leadsTo: {
        from: ({ context, tags }) => context.members.length > 1 && tags.has('privileged'),
        to: ({ tags }) => !tags.has('privileged'),
      },
    },
  ],
  display: {
    tags: { privileged: 'holding' },
    legend: { holding: 'privileged', badge: 'value' },
    process: ({ context: { value, seen } }) => ({
      notes: [`value ${value}`, `has seen ${seen}`],
      badge: value,
    }),
  },
});
