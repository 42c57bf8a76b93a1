// Hierarchical consensus with a perfect detector. A process decides once it has heard from, or suspects,
// every lower id. The planted bug adopts each proposal as it comes, and not only that of the highest id.
import { defineAlgorithm, including, protocol, type Id, type World } from 'quorate';

interface Context {
  value: Id;
  passed: Id[];
}

const machine = protocol<{ messages: { type: 'DECIDED'; value: Id }; context: Context }>()
  .define({
    guards: {
      isOurTurn: ({ context: { members, id, passed } }) =>
        members.every((other) => other >= id || passed.includes(other)),
    },
    actions: {
      announce({ context: { members, id, value }, send }) {
        for (const other of members) if (other > id) send(other, { type: 'DECIDED', value });
      },
    },
  })
  .upon('DECIDED', {
    actions: {
      adopt({ context, event }) {
        context.value = event.value;
        context.passed = including(context.passed, event.from);
      },
    },
  })
  .upon('suspect', {
    actions: {
      pass({ context, event }) {
        context.passed = including(context.passed, event.id);
      },
    },
  })
  .createMachine({
    id: 'consensus',
    context: ({ id }) => ({ value: id, passed: [] }),
    initial: 'starting',
    states: {
      starting: { on: { ready: 'waiting' } },
      waiting: {
        on: { DECIDED: { actions: 'adopt' }, suspect: { actions: 'pass' } },
        always: { guard: 'isOurTurn', actions: 'announce', target: 'decided' },
      },
      decided: { tags: 'decided' },
    },
  });

const agree = ({ processes }: World<Context>): boolean => {
  const decided = processes.filter(({ tags, crashed }) => tags.has('decided') && !crashed);
  return decided.every(({ context }) => context.value === decided[0].context.value);
};

export default defineAlgorithm({
  name: 'consensus',
  family: { name: 'hierarchy' },
  machine,
  properties: [{ name: 'agreement', always: agree }],
});
