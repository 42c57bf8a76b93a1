import { protocol } from '../../../packages/core/index.js';
import { isNewer, UNWRITTEN, type ToClient, type ToReplica, type Version } from './messages.js';

export interface ReplicaContext {
  /** The newest that it has been asked to store. It survives a restart. */
  version: Version;
}

export const replica = protocol<{
  messages: ToReplica;
  sends: ToClient;
  events: never;
  context: ReplicaContext;
}>()
  .define({ guards: { hasValue: ({ context }) => context.version.counter > 0 } })
  .upon('QUERY', {
    actions: {
      report: ({ context: { version }, event: { from, operation }, send }) =>
        send(from, { type: 'VALUE', operation, version }),
    },
  })
  .upon('STORE', {
    guards: { isNewer: ({ context, event }) => isNewer(event.version, context.version) },
    actions: {
      store({ context, event }) {
        context.version = event.version;
      },
      acknowledge: ({ event: { from, operation }, send }) =>
        send(from, { type: 'STORED', operation }),
    },
  })
  .createMachine({
    id: 'replica',
    context: ({ stored }) => ({ version: UNWRITTEN, ...stored }),
    initial: 'empty',
    on: {
      QUERY: { description: 'Reports what it holds', actions: 'report' },
      STORE: [
        {
          description: 'Stores the newer value',
          guard: 'isNewer',
          actions: ['store', 'acknowledge'],
        },
        { description: 'Is up to date, so only acknowledges', actions: 'acknowledge' },
      ],
    },
    states: {
      empty: { description: 'Has seen no write', always: { guard: 'hasValue', target: 'holding' } },
      holding: { description: 'Holds the newest value that it has seen' },
    },
  });
