/**
 * Lamport, "Time, Clocks, and the Ordering of Events in a Distributed System", 1978.
 *
 * Count every event, put the count on every message, and on receipt jump past it. Sorting events by
 * timestamp and then by id (`compareStamped`) gives a total order on which everyone agrees.
 *
 * Assumes    nothing of the channels
 * Guarantees if a happened before b, its timestamp is smaller. The converse does not hold
 * Costs      one number per message
 */
import {
  defineAlgorithm,
  lamportReceive,
  lamportTick,
  protocol,
} from '../../packages/core/index.js';
import { clocks, type ClockEvent, type ClockContext } from './clock-family.js';

type Message = { type: 'MESSAGE'; stamp: number };

const rules = protocol<{ messages: Message; context: ClockContext<number>; events: ClockEvent }>()
  .define({
    actions: {
      tick({ context }) {
        context.causes = [context.clock];
        context.clock = lamportTick(context.clock);
      },
    },
  })
  .upon('send', {
    actions: {
      sendStamped: ({ context, event, send }) =>
        send(event.to, { type: 'MESSAGE', stamp: context.clock }),
    },
  })
  .upon('MESSAGE', {
    actions: {
      jumpPastStamp({ context, event }) {
        context.causes = [context.clock, event.stamp];
        context.clock = lamportReceive(context.clock, event.stamp);
      },
    },
  });

const machine = rules.createMachine({
  id: 'lamport-clock',
  context: () => ({ clock: 0, causes: [] }),
  initial: 'running',
  states: {
    running: {
      description: 'Gives every event a timestamp',
      on: {
        local: { description: 'Adds one to its clock', actions: 'tick' },
        send: {
          description: 'Adds one to its clock, and sends the result along',
          actions: ['tick', 'sendStamped'],
        },
        MESSAGE: {
          description: 'Takes the later of its clock and the stamp, and adds one',
          actions: 'jumpPastStamp',
        },
      },
    },
  },
});

export const lamportClock = defineAlgorithm({
  name: 'lamport-clock',
  family: clocks,
  machine,
  description: 'One counter per process; a cause always has the smaller timestamp.',
  traits: ['scalar'],
  assumptions: [],
  cost: 'no extra messages',
  shown: ['clock'],
  defaults: { requests: 2, think: 4 },
  properties: [
    {
      name: 'clock-condition',
      description: 'Every event has a later timestamp than its causes.',
      always: {
        atMost: 0,
        of: ({ context }) => context.causes.some((cause) => cause >= context.clock),
      },
    },
  ],
  display: {
    timestamps: 'lamport',
    legend: { badge: 'clock' },
    process: ({ context: { clock } }) => ({ state: '', notes: [`clock ${clock}`], badge: clock }),
  },
});
