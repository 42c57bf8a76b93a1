// Safra's detection of termination on a ring. A token adds up what each process has sent and received.
// The planted bug is that a process does not turn black when it receives work.
import { defineAlgorithm, peers, protocol, successorOf, type World } from 'quorate';

interface Context {
  balance: number;
  /** How often each piece of work in hand is still to be split. */
  hops: number[];
}

const machine = protocol<{
  messages: { type: 'WORK'; hops: number } | { type: 'TOKEN'; sum: number };
  context: Context;
}>()
  .define({
    actions: {
      begin({ context, send }) {
        if (context.id !== context.members[0]) return;
        for (const to of peers(context).slice(-2)) send(to, { type: 'WORK', hops: 2 });
        context.balance = 2;
        send(successorOf(context), { type: 'TOKEN', sum: 0 });
      },
    },
  })
  .upon('WORK', {
    actions: {
      work({ context, event, draw }) {
        context.balance--;
        if (event.hops === 0) return;
        context.hops.push(event.hops - 1);
        draw('peer', peers(context).length);
      },
    },
  })
  .upon('drawn', {
    actions: {
      passOn({ context, event, send }) {
        const hops = context.hops.shift()!;
        for (const to of [peers(context)[event.value], successorOf(context)])
          send(to, { type: 'WORK', hops });
        context.balance += 2;
      },
    },
  })
  .upon('TOKEN', {
    guards: {
      isBalanced: ({ context, event }) =>
        context.id === context.members[0] && event.sum + context.balance === 0,
    },
    actions: {
      forward({ context, event, send }) {
        const sum = context.id === context.members[0] ? 0 : event.sum + context.balance;
        send(successorOf(context), { type: 'TOKEN', sum });
      },
    },
  })
  .createMachine({
    id: 'termination',
    context: () => ({ balance: 0, hops: [] }),
    initial: 'probing',
    on: { WORK: { actions: 'work' }, drawn: { actions: 'passOn' } },
    states: {
      probing: {
        on: {
          ready: { actions: 'begin' },
          TOKEN: [{ guard: 'isBalanced', target: 'announced' }, { actions: 'forward' }],
        },
      },
      announced: { tags: 'announced' },
    },
  });

const isTrue = ({ processes }: World<Context>): boolean =>
  !processes[0].tags.has('announced') ||
  processes.reduce((sum, { context }) => sum + context.balance + context.hops.length, 0) === 0;

export default defineAlgorithm({
  name: 'termination',
  family: { name: 'detection' },
  machine,
  properties: [{ name: 'no-false-alarm', always: isTrue }],
});
