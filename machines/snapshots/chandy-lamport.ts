/**
 * Chandy and Lamport, "Distributed Snapshots: Determining Global States of Distributed Systems",
 * 1985, over the branches of a bank that keep sending each other money.
 *
 * A branch records its balance and sends a MARKER down every channel. Money that reaches it after
 * that, but ahead of a channel's MARKER, was in transit.
 *
 * Assumes    reliable FIFO channels, and no crashes
 * Guarantees the snapshot adds up to the money that the bank has, though the bank never stops
 * Costs      n(n−1) markers, one per channel
 */
import {
  defineAlgorithm,
  peers,
  protocol,
  successorOf,
  without,
  type Id,
  type World,
} from '../../packages/core/index.js';

type Message = { type: 'MONEY'; amount: number } | { type: 'MARKER' };
type Event = { type: 'transfer'; to: Id; amount: number } | { type: 'snapshot' };

interface Context {
  balance: number;
  /** Its share of the snapshot: its balance at that moment, and the money then on its way here. */
  recorded: number;
  /** The senders whose MARKER has yet to come. */
  open: Id[];
}

const OPENING_BALANCE = 100;

const rules = protocol<{ messages: Message; events: Event; context: Context }>()
  .define({
    guards: { hasEveryMarker: ({ context }) => context.open.length === 0 },
    actions: {
      recordBalance({ context, broadcast }) {
        context.recorded = context.balance;
        context.open = peers(context);
        broadcast({ type: 'MARKER' });
      },
    },
  })
  .upon('transfer', {
    guards: { canAfford: ({ context, event }) => event.amount <= context.balance },
    actions: {
      pay({ context, event: { to, amount }, send }) {
        context.balance -= amount;
        send(to, { type: 'MONEY', amount });
      },
    },
  })
  .upon('MONEY', {
    guards: { wasInTransit: ({ context, event }) => context.open.includes(event.from) },
    actions: {
      credit({ context, event }) {
        context.balance += event.amount;
      },
      recordMoney({ context, event }) {
        context.recorded += event.amount;
      },
    },
  })
  .upon('MARKER', {
    actions: {
      closeChannel({ context, event }) {
        context.open = without(context.open, event.from);
      },
    },
  });

const machine = rules.createMachine({
  id: 'chandy-lamport',
  context: () => ({ balance: OPENING_BALANCE, recorded: 0, open: [] }),
  initial: 'unrecorded',
  states: {
    unrecorded: {
      description: 'Has heard of no snapshot',
      on: {
        snapshot: {
          description: 'Records its balance and sends the markers',
          actions: 'recordBalance',
          target: 'recording',
        },
        MARKER: {
          description: 'Has its first marker, so records its balance and sends its own',
          actions: ['recordBalance', 'closeChannel'],
          target: 'recording',
        },
      },
    },
    recording: {
      tags: 'recording',
      description: 'Records each channel until its marker comes',
      on: {
        MONEY: {
          description: 'Credits the money, and records it as in transit',
          guard: 'wasInTransit',
          actions: ['credit', 'recordMoney'],
        },
        MARKER: { description: 'Stops recording that channel', actions: 'closeChannel' },
      },
      always: { description: 'Has every marker', guard: 'hasEveryMarker', target: 'recorded' },
    },
    recorded: { tags: 'recorded', description: 'Has its share of the snapshot' },
  },
  on: {
    transfer: { description: 'Pays', guard: 'canAfford', actions: 'pay' },
    MONEY: { description: 'Credits the money', actions: 'credit' },
  },
});

const isComplete = ({ members, processes }: World<Context>): boolean =>
  processes.length === members.length && processes.every(({ tags }) => tags.has('recorded'));
const counted = ({ processes }: World<Context>): number =>
  processes.reduce((sum, { context }) => sum + context.recorded, 0);
const owned = ({ members }: World<Context>): number => members.length * OPENING_BALANCE;

export const chandyLamport = defineAlgorithm({
  name: 'chandy-lamport',
  family: {
    name: 'snapshots',
    // Each branch pays the next. The first takes a snapshot after its first payment.
    request: (branch, index) =>
      branch.id === branch.members[0] && index === 1
        ? { type: 'snapshot' }
        : { type: 'transfer', to: successorOf(branch), amount: 10 },
  },
  machine,
  description: 'Markers cut every channel, so a running bank can count its money.',
  traits: ['complete graph'],
  assumptions: ['reliable channels', 'FIFO', 'no crashes'],
  cost: 'n(n−1)',
  shown: ['balance', 'recorded'],
  defaults: { requests: 2 },
  properties: [
    {
      name: 'money-adds-up',
      description: 'A complete snapshot has exactly the money that the bank has.',
      always: (world) => !isComplete(world) || counted(world) === owned(world),
      explain: (world) => `The snapshot has ${counted(world)}, but the bank has ${owned(world)}.`,
    },
    {
      name: 'recording-ends',
      description: 'Every branch that starts to record finishes.',
      eventually: { atMost: 0, of: ({ tags }) => tags.has('recording') },
    },
    { name: 'snapshot-taken', description: 'A snapshot is completed.', sometimes: isComplete },
  ],
  waitsFor: ({ context }) => ({ message: 'MARKER', from: context.open }),
  display: {
    tags: { recording: 'waiting', recorded: 'holding' },
    legend: { waiting: 'recording', holding: 'has its share', badge: 'balance' },
    costAssumes: 'only markers are counted',
    process: ({ context: { balance, recorded }, state }) => ({
      state: '',
      notes: [`balance ${balance}`, state !== 'unrecorded' && `recorded ${recorded}`],
      badge: balance,
    }),
  },
});
