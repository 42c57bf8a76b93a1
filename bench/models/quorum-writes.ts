// Each process writes numbered versions of its own value to a majority, over channels that reorder.
// Its twin is quorum-writes.pml; the two have the same reachable states.
// With the option `bug`, a late acknowledgement of an earlier version counts too.
import { defineAlgorithm, peers, protocol, type World } from 'quorate';

interface Context {
  version: number;
  acks: number;
  /** The latest version of each member, in their order. */
  stored: number[];
  bug: boolean;
}
type Message = { type: 'WRITE'; version: number } | { type: 'ACK'; version: number };

const machine = protocol<{
  messages: Message;
  events: { type: 'write' };
  context: Context;
  options: { bug?: boolean };
}>()
  .define({
    guards: { hasMajority: ({ context }) => 2 * (context.acks + 1) > context.members.length },
    actions: {
      begin({ context, send }) {
        context.version++;
        for (const peer of peers(context)) send(peer, { type: 'WRITE', version: context.version });
      },
      finish({ context }) {
        context.acks = 0;
      },
    },
  })
  .upon('WRITE', {
    actions: {
      store({ context: { stored, members }, event: { from, version }, send }) {
        const index = members.indexOf(from);
        stored[index] = Math.max(stored[index], version);
        send(from, { type: 'ACK', version });
      },
    },
  })
  .upon('ACK', {
    guards: { isCurrent: ({ context, event }) => context.bug || event.version === context.version },
    actions: {
      count({ context }) {
        context.acks++;
      },
    },
  })
  .createMachine({
    id: 'quorum-writes',
    context: ({ members, bug = false }) => ({
      version: 0,
      acks: 0,
      stored: members.map(() => 0),
      bug,
    }),
    initial: 'idle',
    on: { WRITE: { actions: 'store' } },
    states: {
      idle: { tags: 'idle', on: { write: { actions: 'begin', target: 'writing' } } },
      writing: {
        on: { ACK: { guard: 'isCurrent', actions: 'count' } },
        always: { guard: 'hasMajority', actions: 'finish', target: 'idle' },
      },
    },
  });

const isDurable = ({ processes }: World<Context>): boolean =>
  processes.every(({ tags, context: { version } }, index) => {
    const copies = processes.filter(
      ({ context }, other) => other === index || context.stored[index] >= version,
    );
    return !tags.has('idle') || 2 * copies.length > processes.length;
  });

export default defineAlgorithm({
  name: 'quorum-writes',
  family: {
    name: 'writes',
    request: 'write',
    turn: (_, tags) => (tags.has('idle') ? 'go' : 'wait'),
  },
  machine,
  options: { bug: { description: 'Counts late acknowledgements', accepts: 'boolean' } },
  properties: [{ name: 'durable', always: isDurable }],
});
