/**
 * The token ring with acknowledgements, as in Tanenbaum's "Distributed Operating Systems".
 *
 * Whoever gets the token says so. A sender that hears nothing takes its successor for dead, and
 * sends the token to the process after it.
 *
 * Assumes    reliable channels with a bounded delay, and that nobody crashes with the token or
 *            in the step that acknowledges it
 * Guarantees mutual exclusion and entry within one lap, past crashed members. A lost ACK or a
 *            premature timeout makes a second token
 * Costs      2 messages per hop, and 1 message and a timeout for each crash that is found
 */
import {
  amend,
  defineAlgorithm,
  processName,
  protocol,
  successorOf,
} from '../../../packages/core/index.js';
import { passOn, ringPositionOf, visiting, visits, type RingPosition } from './visits.js';

type Message = { type: 'TOKEN' } | { type: 'ACK' };

interface Context extends RingPosition {
  /** The token must be sent as soon as the previous one has been acknowledged. */
  outgoing: boolean;
  timeout: number;
}

const rules = protocol<{ messages: Message; context: Context; options: { timeout?: number } }>()
  .include(visiting)
  .define({
    guards: {
      mustSend: ({ context }) => context.outgoing && context.successor !== context.id,
      mustTakeBack: ({ context }) => context.outgoing && context.successor === context.id,
    },
    actions: {
      passToken({ context }) {
        context.outgoing = true;
      },
      sendToken({ context, send }) {
        context.outgoing = false;
        send(context.successor, { type: 'TOKEN' });
      },
      dropSuccessor({ context }) {
        context.successor = successorOf({ id: context.successor, members: context.members });
      },
    },
    delays: { ackTimeout: ({ context }) => context.timeout },
  })
  .upon(['TOKEN', 'ACK'], {
    guards: {
      isFromSuccessor: ({ context, event }) => event.from === context.successor,
    },
    actions: {
      acknowledge: ({ event, send }) => send(event.from, { type: 'ACK' }),
    },
  });

const link = rules.state({
  description: 'Sees that the token reaches a live successor',
  on: { TOKEN: { description: 'Acknowledges the token', actions: 'acknowledge' } },
  initial: 'clear',
  states: {
    clear: {
      description: 'Awaits no acknowledgement',
      always: [
        {
          description: 'Waits for the ACK',
          guard: 'mustSend',
          actions: 'sendToken',
          target: 'unacknowledged',
        },
        {
          description: 'Has nobody left, so takes the token back',
          guard: 'mustTakeBack',
          actions: 'sendToken',
        },
      ],
    },
    unacknowledged: {
      description: 'Passes nothing more until the ACK comes',
      on: {
        ACK: {
          description: 'Knows that the token arrived',
          guard: 'isFromSuccessor',
          target: 'clear',
        },
      },
      after: {
        ackTimeout: {
          description: 'Takes its successor for dead, and tries the next',
          actions: ['dropSuccessor', 'passToken'],
          target: 'clear',
        },
      },
    },
  },
});

const chart = rules.chart({
  id: 'token-ring-acks',
  context: ({ maxDelay = 100, timeout = 2 * maxDelay + 1, ...input }) => ({
    ...ringPositionOf(input),
    outgoing: false,
    timeout,
  }),
  type: 'parallel',
  states: { requester: visits, link },
});

// This ring can shrink to one process, which must then keep the token.
const keep = { description: 'Is alone, so keeps it', guard: 'isAlone', target: 'keeping' } as const;

const machine = rules.createMachine(
  amend(chart, { states: { requester: { states: { idle: { on: { TOKEN: [keep, passOn] } } } } } }),
);

export const tokenRingAcks = defineAlgorithm({
  name: 'token-ring-acks',
  family: 'mutex',
  machine,
  description: 'A token ring that skips a successor who does not acknowledge.',
  traits: ['token', 'dynamic', 'ring'],
  assumptions: ['reliable channels', 'bounded delay', 'no crash while holding or acknowledging'],
  synchronous: true,
  cost: '2 to ∞',
  delays: { entry: '0 to n−1', synchronization: '1 to n−1' },
  options: {
    timeout: {
      description: 'How long to wait for an ACK. By default, just over the longest round trip',
      accepts: 'integer',
    },
  },
  endless: true,
  // Others may have dropped members from the ring, so there is no sender to name.
  waitsFor: () => ({ message: 'TOKEN', from: [] }),
  display: {
    tokens: ['TOKEN'],
    process: ({ context: { successor } }) => ({ notes: [`next ${processName(successor)}`] }),
  },
});
