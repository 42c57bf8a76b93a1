import { protocol } from '../../../packages/core/index.js';
import type { FromAcceptor, Proposal, ToAcceptor } from './messages.js';

/** Both keys must survive a restart. */
export interface AcceptorContext {
  /** It accepts no ballot below this one. */
  promised: number;
  accepted: Proposal | null;
}

const rules = protocol<{
  messages: ToAcceptor;
  sends: FromAcceptor;
  events: never;
  context: AcceptorContext;
}>()
  .define({
    guards: {
      hasPromised: ({ context }) => context.promised > 0,
      hasAccepted: ({ context }) => context.accepted !== null,
    },
  })
  .upon(['PREPARE', 'ACCEPT'], {
    guards: { isOutdated: ({ context, event }) => event.ballot < context.promised },
    actions: {
      refuse: ({ context: { promised }, event: { from, ballot }, send }) =>
        send(from, { type: 'NACK', ballot, promised }),
      promise({ context, event: { from, ballot }, send }) {
        context.promised = ballot;
        send(from, { type: 'PROMISE', ballot, accepted: context.accepted });
      },
    },
  })
  .upon('ACCEPT', {
    actions: {
      accept({ context, event: { from, ballot, value }, send }) {
        context.promised = ballot;
        context.accepted = { ballot, value };
        send(from, { type: 'ACCEPTED', ballot });
      },
    },
  });

const refuse = {
  description: 'Has promised a higher ballot, so refuses',
  guard: 'isOutdated',
  actions: 'refuse',
} as const;
const promise = { description: 'Promises to accept no lower ballot', actions: 'promise' } as const;
const accept = { description: 'Accepts the value', actions: 'accept', target: 'accepted' } as const;

export const acceptor = rules.createMachine({
  id: 'acceptor',
  context: ({ stored }) => ({ promised: 0, accepted: null, ...stored }),
  initial: 'open',
  states: {
    open: {
      description: 'Has promised nothing, and would accept any ballot',
      on: { PREPARE: { ...promise, target: 'promised' }, ACCEPT: accept },
      always: [
        { description: 'Finds a value in its storage', guard: 'hasAccepted', target: 'accepted' },
        { description: 'Finds a promise in its storage', guard: 'hasPromised', target: 'promised' },
      ],
    },
    promised: {
      description: 'Has promised a ballot, and accepted no value',
      on: { PREPARE: [refuse, promise], ACCEPT: [refuse, accept] },
    },
    accepted: {
      description: 'Holds a value that may have been chosen, and reports it with every promise',
      on: {
        PREPARE: [refuse, { ...promise, description: 'Promises, and reports its value' }],
        ACCEPT: [refuse, { description: accept.description, actions: 'accept' }],
      },
    },
  },
});
