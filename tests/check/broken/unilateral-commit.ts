/** A two-phase commit whose prepared participants abort when the coordinator dies. */
import { defineAlgorithm, peers, protocol, without, type Id, type World } from 'quorate';
type Message =
  { type: 'PREPARE' } | { type: 'YES' } | { type: 'NO' } | { type: 'COMMIT' } | { type: 'ABORT' };
interface Context {
  pending: Id[];
}
const machine = protocol<{ messages: Message; events: { type: 'begin' }; context: Context }>()
  .define({
    guards: {
      isCoordinator: ({ context }) => context.id === context.members[0],
      allYes: ({ context }) => context.pending.length === 0,
    },
    actions: {
      prepare({ context, broadcast }) {
        context.pending = peers(context);
        broadcast({ type: 'PREPARE' });
      },
      commit: ({ broadcast }) => broadcast({ type: 'COMMIT' }),
      abort({ context, broadcast }) {
        context.pending = [];
        broadcast({ type: 'ABORT' });
      },
      choose: ({ draw }) => draw('vote', 2),
      yes: ({ context, send }) => send(context.members[0], { type: 'YES' }),
      no: ({ context, send }) => send(context.members[0], { type: 'NO' }),
    },
  })
  .upon('YES', {
    actions: {
      note({ context, event }) {
        context.pending = without(context.pending, event.from);
      },
    },
  })
  .upon('drawn', { guards: { willing: ({ event }) => event.value === 1 } })
  .upon('suspect', {
    guards: { coordinatorDied: ({ context, event }) => event.id === context.members[0] },
  })
  .createMachine({
    id: 'tpc',
    context: () => ({ pending: [] }),
    initial: 'role',
    states: {
      role: {
        always: [{ guard: 'isCoordinator', target: 'coordinator' }, { target: 'participant' }],
      },
      coordinator: {
        initial: 'idle',
        states: {
          idle: {
            on: {
              begin: { actions: 'prepare', target: 'waiting' },
              suspect: { actions: 'abort', target: 'aborted' },
            },
          },
          waiting: {
            on: {
              YES: { actions: 'note' },
              NO: { actions: 'abort', target: 'aborted' },
              suspect: { actions: 'abort', target: 'aborted' },
            },
            always: { guard: 'allYes', actions: 'commit', target: 'committed' },
          },
          committed: { tags: ['committed', 'decided'] },
          aborted: { tags: ['aborted', 'decided'] },
        },
      },
      participant: {
        initial: 'working',
        states: {
          working: {
            on: {
              PREPARE: { actions: 'choose', target: 'voting' },
              ABORT: 'aborted',
              suspect: { guard: 'coordinatorDied', target: 'aborted' },
            },
          },
          voting: {
            on: {
              drawn: [
                { guard: 'willing', actions: 'yes', target: 'prepared' },
                { actions: 'no', target: 'aborted' },
              ],
            },
          },
          prepared: {
            tags: 'prepared',
            on: {
              COMMIT: 'committed',
              ABORT: 'aborted',
              suspect: { guard: 'coordinatorDied', target: 'aborted' },
            },
          },
          committed: { tags: ['committed', 'decided'] },
          aborted: { tags: ['aborted', 'decided'] },
        },
      },
    },
  });
const some = (w: World<Context>, tag: string) => w.processes.some((p) => p.tags.has(tag));
export default defineAlgorithm({
  name: 'two-phase-commit',
  family: { name: 'commit', request: 'begin' },
  machine,
  requesters: (members) => [members[0]],
  properties: [
    { name: 'atomicity', always: (w) => !(some(w, 'committed') && some(w, 'aborted')) },
    { name: 'all-decide', eventually: { atMost: 0, of: (p) => !p.tags.has('decided') } },
    { name: 'commits', sometimes: (w) => w.processes.every((p) => p.tags.has('committed')) },
  ],
});
