// Suzuki and Kasami's mutex. The planted bug overwrites a request's number, and does not keep the highest,
// so a request that is overtaken by the next one hides it.
import { defineAlgorithm, peers, protocol, type Id } from 'quorate';

interface Context {
  asked: Record<Id, number>;
  /** The token: the last request of each process that it has served. */
  served: Record<Id, number> | null;
}

const waiting = ({ asked, served }: Context, ids: readonly Id[]): Id | undefined =>
  ids.find((id) => served && asked[id] > served[id]);

const machine = protocol<{
  messages: { type: 'REQUEST'; number: number } | { type: 'TOKEN'; served: Record<Id, number> };
  context: Context;
}>()
  .define({
    guards: {
      hasToken: ({ context }) => context.served !== null,
      isWanted: ({ context }) => waiting(context, peers(context)) !== undefined,
    },
    actions: {
      ask({ context, send }) {
        const number = ++context.asked[context.id];
        for (const peer of peers(context)) send(peer, { type: 'REQUEST', number });
      },
      finish({ context }) {
        context.served![context.id] = context.asked[context.id];
      },
      pass({ context, send }) {
        send(waiting(context, peers(context))!, { type: 'TOKEN', served: { ...context.served } });
        context.served = null;
      },
    },
  })
  .upon('REQUEST', {
    actions: {
      note({ context, event }) {
        context.asked[event.from] = event.number;
      },
    },
  })
  .upon('TOKEN', {
    actions: {
      take({ context, event }) {
        context.served = { ...event.served };
      },
    },
  })
  .createMachine({
    id: 'suzuki-kasami',
    context: ({ id, members }) => {
      const none = (): Record<Id, number> => Object.fromEntries(members.map((each) => [each, 0]));
      return { asked: none(), served: id === members[0] ? none() : null };
    },
    initial: 'idle',
    on: { REQUEST: { actions: 'note' }, TOKEN: { actions: 'take' } },
    states: {
      idle: {
        tags: 'idle',
        on: {
          acquire: [
            { guard: 'hasToken', target: 'held' },
            { actions: 'ask', target: 'wanting' },
          ],
        },
        always: { guard: 'isWanted', actions: 'pass' },
      },
      wanting: { tags: 'wanting', always: { guard: 'hasToken', target: 'held' } },
      held: { tags: 'held', on: { release: { actions: 'finish', target: 'idle' } } },
    },
  });

export default defineAlgorithm({ name: 'suzuki-kasami', family: 'mutex', machine });
