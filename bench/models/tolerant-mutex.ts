// Ricart-Agrawala that stops waiting for a process once the failure detector suspects it.
// Its twin is tolerant-mutex.pml.
// With the option `bug`, a suspicion stands for one reply, even if the suspect has replied already.
import { defineAlgorithm, including, peers, protocol, without, type Id } from 'quorate';

interface Context {
  clock: number;
  stamp: number;
  awaited: Id[];
  deferred: Id[];
  dead: Id[];
  bug: boolean;
}

const machine = protocol<{
  messages: { type: 'REQUEST'; stamp: number } | { type: 'OK' };
  context: Context;
  options: { bug?: boolean };
}>()
  .define({
    guards: { hasAllReplies: ({ context }) => context.awaited.length === 0 },
    actions: {
      ask({ context, send }) {
        context.stamp = ++context.clock;
        context.awaited = peers(context).filter((id) => !context.dead.includes(id));
        for (const id of context.awaited) send(id, { type: 'REQUEST', stamp: context.stamp });
      },
      leave({ context, send }) {
        for (const id of context.deferred) send(id, { type: 'OK' });
        context.deferred = [];
        context.stamp = 0;
      },
    },
  })
  .upon('REQUEST', {
    guards: {
      theirsIsEarlier: ({ context, event }) =>
        (event.stamp - context.stamp || event.from - context.id) < 0,
    },
    actions: {
      reply({ context, event, send }) {
        context.clock = Math.max(context.clock, event.stamp);
        send(event.from, { type: 'OK' });
      },
      defer({ context, event }) {
        context.clock = Math.max(context.clock, event.stamp);
        context.deferred = including(context.deferred, event.from);
      },
    },
  })
  .upon('OK', {
    actions: {
      noteReply({ context, event }) {
        context.awaited = without(context.awaited, event.from);
      },
    },
  })
  .upon('suspect', {
    actions: {
      giveUp({ context, event: { id } }) {
        const isMiscounted = context.bug && !context.awaited.includes(id);
        context.awaited = without(context.awaited, isMiscounted ? context.awaited[0] : id);
        context.deferred = without(context.deferred, id);
        context.dead = including(context.dead, id);
      },
    },
  })
  .createMachine({
    id: 'tolerant-mutex',
    context: ({ bug = false }) => ({
      clock: 0,
      stamp: 0,
      awaited: [],
      deferred: [],
      dead: [],
      bug,
    }),
    initial: 'idle',
    on: { suspect: { actions: 'giveUp' } },
    states: {
      idle: {
        tags: 'idle',
        on: { acquire: { actions: 'ask', target: 'wanting' }, REQUEST: { actions: 'reply' } },
      },
      wanting: {
        tags: 'wanting',
        on: {
          REQUEST: [{ guard: 'theirsIsEarlier', actions: 'reply' }, { actions: 'defer' }],
          OK: { actions: 'noteReply' },
        },
        always: { guard: 'hasAllReplies', target: 'held' },
      },
      held: {
        tags: 'held',
        on: { REQUEST: { actions: 'defer' }, release: { actions: 'leave', target: 'idle' } },
      },
    },
  });

export default defineAlgorithm({
  name: 'tolerant-mutex',
  family: 'mutex',
  machine,
  options: { bug: { description: 'Counts a suspicion as a reply', accepts: 'boolean' } },
});
