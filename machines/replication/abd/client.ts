import { including, protocol, type Id, type Json } from '../../../packages/core/index.js';
import { isMajority } from '../../voting.js';
import {
  isNewer,
  UNWRITTEN,
  type Role,
  type ToClient,
  type ToReplica,
  type Version,
} from './messages.js';

export interface ClientContext {
  replicas: readonly Id[];
  /** The number of its latest operation. It is stored, so that no number is used twice. */
  operation: number;
  /** The counter of its latest write. It is stored, so that no two values share a timestamp. */
  written: number;
  /** The value to write, while a write queries. */
  value: Json;
  /** The newest version that this operation has seen or made. */
  newest: Version;
  /** The replicas that have answered in this phase. */
  answered: Id[];
}

export const rules = protocol<{
  roles: Role;
  messages: ToClient;
  sends: ToReplica;
  events: { type: 'read' } | { type: 'write'; value: Json };
  outputs: { type: 'return'; value?: Json };
  context: ClientContext;
}>()
  .define({
    guards: { hasMajority: ({ context }) => isMajority(context.answered, context.replicas) },
    actions: {
      query({ context, send }) {
        context.answered = [];
        send(context.replicas, { type: 'QUERY', operation: ++context.operation });
      },
      stamp({ context }) {
        context.written = Math.max(context.written, context.newest.counter) + 1;
        context.newest = { counter: context.written, writer: context.id, value: context.value };
      },
      store({ context, send }) {
        context.answered = [];
        send(context.replicas, {
          type: 'STORE',
          operation: context.operation,
          version: context.newest,
        });
      },
      returnValue: ({ context, output }) => output({ type: 'return', value: context.newest.value }),
      returnDone: ({ output }) => output({ type: 'return' }),
      forget({ context }) {
        context.value = null;
        context.newest = UNWRITTEN;
        context.answered = [];
      },
    },
  })
  .upon('write', {
    actions: {
      keepValue({ context, event }) {
        context.value = event.value ?? null;
      },
    },
  })
  .upon(['VALUE', 'STORED'], {
    guards: { isForThisOperation: ({ context, event }) => event.operation === context.operation },
    actions: {
      noteAnswer({ context, event }) {
        context.answered = including(context.answered, event.from);
      },
    },
  })
  .upon('VALUE', {
    actions: {
      keepNewest({ context, event }) {
        if (isNewer(event.version, context.newest)) context.newest = event.version;
      },
    },
  });

const querying = rules.state({
  tags: 'querying',
  description: 'Waits for the versions of a majority',
  entry: 'query',
  on: {
    VALUE: {
      description: 'Notes the version',
      guard: 'isForThisOperation',
      actions: ['noteAnswer', 'keepNewest'],
    },
  },
});

const storing = rules.state({
  description: 'Waits until a majority holds this version or a newer one',
  entry: 'store',
  on: {
    STORED: {
      description: 'Counts the acknowledgement',
      guard: 'isForThisOperation',
      actions: 'noteAnswer',
    },
  },
});

export const returnValue = {
  description: 'Has a majority, so returns the value',
  guard: 'hasMajority',
  actions: 'returnValue',
  target: '#idle',
} as const;

export const chart = rules.chart({
  id: 'client',
  context: ({ roles, stored }) => ({
    replicas: roles.replica,
    operation: 0,
    written: 0,
    value: null,
    newest: UNWRITTEN,
    answered: [],
    ...stored,
  }),
  initial: 'idle',
  states: {
    idle: {
      id: 'idle',
      description: 'Has no operation open',
      entry: 'forget',
      on: {
        read: { description: 'Begins a read, and queries the replicas', target: 'reading' },
        write: { description: 'Queries the replicas', actions: 'keepValue', target: 'writing' },
      },
    },
    reading: {
      tags: 'busy',
      description: 'Reads',
      initial: 'querying',
      states: {
        querying: {
          ...querying,
          always: {
            description: 'Has a majority, so writes the newest version back',
            guard: 'hasMajority',
            target: 'writingBack',
          },
        },
        writingBack: { ...storing, always: returnValue },
      },
    },
    writing: {
      tags: 'busy',
      description: 'Writes',
      initial: 'querying',
      states: {
        querying: {
          ...querying,
          always: {
            description: 'Has a majority, so stores its value under a higher timestamp',
            guard: 'hasMajority',
            actions: 'stamp',
            target: 'storing',
          },
        },
        storing: {
          ...storing,
          always: {
            description: 'Has a majority, so returns',
            guard: 'hasMajority',
            actions: 'returnDone',
            target: '#idle',
          },
        },
      },
    },
  },
});
