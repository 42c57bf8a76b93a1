/**
 * Birman, Schiper and Stephenson, "Lightweight Causal and Atomic Group Multicast", 1991.
 *
 * Each broadcast carries a vector that counts the broadcasts which its sender had delivered. A
 * receiver holds it back until it has delivered those too, so no answer comes before its question.
 *
 * Assumes    channels that lose nothing. They may reorder and duplicate
 * Guarantees everyone delivers every broadcast once, after all that happened before it
 * Costs      n−1 messages per broadcast, of n numbers each
 */
import {
  defineAlgorithm,
  undraft,
  processName,
  protocol,
  vectorCompare,
  vectorTick,
} from '../../packages/core/index.js';

type Event = { type: 'broadcast'; payload?: unknown };
/** `sender` is a position in the vectors, which are in ring order. */
type Broadcast = { sender: number; stamp: number[]; payload: unknown };
type Message = { type: 'DATA' } & Broadcast;

interface Context {
  own: number;
  /** How many broadcasts of each process it has delivered. */
  vector: number[];
  /** Sorted by sender, and then in the order of sending. */
  held: Broadcast[];
  /** For the application: what the latest step delivered, in order. */
  delivered: Broadcast[];
}

const numberOf = ({ sender, stamp }: Broadcast): number => stamp[sender];

/** The broadcast is the next from its sender, and everything that it depends on is delivered. */
const isNext = ({ sender, stamp }: Broadcast, vector: readonly number[]): boolean =>
  stamp[sender] === vector[sender] + 1 &&
  stamp.every((count, index) => index === sender || count <= vector[index]);

const rules = protocol<{ messages: Message; context: Context; events: Event }>()
  .define({
    guards: {
      oneIsNext: ({ context }) => context.held.some((held) => isNext(held, context.vector)),
      holdsNothing: ({ context }) => context.held.length === 0,
    },
    actions: {
      deliverNext({ context }) {
        const [held, vector] = [undraft(context.held), undraft(context.vector)];
        const index = held.findIndex((broadcast) => isNext(broadcast, vector));
        context.held = held.toSpliced(index, 1);
        context.delivered = [...undraft(context.delivered), held[index]];
        context.vector = vectorTick(vector, held[index].sender);
      },
    },
  })
  .upon('broadcast', {
    actions: {
      stampAndSend({ context, event: { payload = null }, broadcast }) {
        const stamp = vectorTick(undraft(context.vector), context.own);
        context.vector = stamp;
        context.delivered = [{ sender: context.own, stamp, payload }];
        broadcast({ type: 'DATA', sender: context.own, stamp, payload });
      },
    },
  })
  .upon('DATA', {
    guards: {
      isRepeat: ({ context: { vector, held }, event }) =>
        numberOf(event) <= vector[event.sender] ||
        held.some((other) => other.sender === event.sender && numberOf(other) === numberOf(event)),
      isNext: ({ context, event }) => isNext(event, context.vector),
    },
    actions: {
      discard({ context }) {
        context.delivered = [];
      },
      deliver({ context, event: { sender, stamp, payload } }) {
        context.delivered = [{ sender, stamp, payload }];
        context.vector = vectorTick(undraft(context.vector), sender);
      },
      hold({ context, event: { sender, stamp, payload } }) {
        context.delivered = [];
        context.held = [...undraft(context.held), { sender, stamp, payload }].sort(
          (a, b) => a.sender - b.sender || numberOf(a) - numberOf(b),
        );
      },
    },
  });

const on = {
  broadcast: {
    description: 'Counts its broadcast, and sends the vector along',
    actions: 'stampAndSend',
  },
  DATA: [
    { description: 'Has this one already, so discards it', guard: 'isRepeat', actions: 'discard' },
    { description: 'Has all its causes, so delivers it', guard: 'isNext', actions: 'deliver' },
    {
      description: 'Lacks one of its causes, so holds it back',
      actions: 'hold',
      target: 'holding',
    },
  ],
} as const;

const machine = rules.createMachine({
  id: 'causal-broadcast',
  context: ({ id, members }) => ({
    own: members.indexOf(id),
    vector: members.map(() => 0),
    held: [],
    delivered: [],
  }),
  initial: 'upToDate',
  states: {
    upToDate: { description: 'Has delivered all that it has received', on },
    holding: {
      tags: 'holding',
      description: 'Holds back broadcasts that came before their causes',
      on,
      always: [
        {
          description: 'Can now deliver one that it held back',
          guard: 'oneIsNext',
          actions: 'deliverNext',
        },
        { description: 'Holds nothing more', guard: 'holdsNothing', target: 'upToDate' },
      ],
    },
  },
});

export const causalBroadcast = defineAlgorithm({
  name: 'causal-broadcast',
  family: { name: 'clocks', request: 'broadcast' },
  machine,
  description: 'Hold a broadcast back until its causes have been delivered.',
  traits: ['vector'],
  assumptions: ['reliable channels', 'no crashes'],
  cost: 'n−1',
  shown: ['vector'],
  defaults: { think: 4 },
  properties: [
    {
      name: 'causal-order',
      description: 'Nobody has delivered a broadcast without those that happened before it.',
      always: {
        atMost: 0,
        of: ({ context: { delivered, vector } }) =>
          delivered.some(({ stamp }) => stamp.some((count, index) => count > vector[index])),
      },
    },
    {
      name: 'all-delivered',
      description: 'In the end everyone has delivered the same broadcasts, and holds none back.',
      eventually: ({ processes }) =>
        processes.every(
          ({ context: { vector, held } }) =>
            held.length === 0 && vectorCompare(vector, processes[0].context.vector) === 'equal',
        ),
      explain: ({ processes }) =>
        processes
          .map(({ id, context: { vector, held } }) => {
            const holds = held.length > 0 ? ` and holds ${held.length} back` : '';
            return `${processName(id)} has delivered (${vector.join(', ')})${holds}.`;
          })
          .join(' '),
    },
    {
      name: 'someone-delivers',
      description: 'Some broadcast is delivered.',
      sometimes: { atLeast: 1, of: ({ context }) => context.delivered.length > 0 },
    },
  ],
  waitsFor({ context: { members, held, vector } }) {
    const lacks = (index: number): boolean =>
      held.some(({ sender, stamp }) => stamp[index] - Number(index === sender) > vector[index]);
    return { message: 'DATA', from: members.filter((_, index) => lacks(index)) };
  },
  display: {
    tags: { holding: 'waiting' },
    legend: { waiting: 'holds one back', badge: 'broadcasts delivered' },
    process({ context: { vector, held } }) {
      const count = vector.reduce((sum, each) => sum + each);
      const notes =
        vector.length <= 6
          ? [`(${vector})`, ...held.map(({ stamp }) => `holds (${stamp})`)]
          : [`${count} delivered`, held.length > 0 && `${held.length} held`];
      return { notes, badge: count };
    },
    // The field `sender` is a position, which would read as an id.
    message: ({ stamp }) => `DATA(${stamp})`,
  },
});
