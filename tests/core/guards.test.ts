import { createActor } from 'xstate';
import { and, not, or, protocol } from 'quorate';
import { chartMermaid } from 'quorate/render';

const machine = protocol()
  .define({
    guards: {
      isFirst: ({ context }) => context.id === 1,
      isOdd: ({ context }) => context.id % 2 === 1,
      isLast: ({ context }) => context.id === context.members.at(-1),
    },
  })
  .createMachine({
    id: 'combined',
    context: () => ({}),
    initial: 'idle',
    states: {
      idle: {
        on: { go: { guard: or(['isLast', and(['isOdd', not('isFirst')])]), target: 'gone' } },
      },
      gone: {},
    },
  });

test('not, and and or combine named guards', () => {
  const members = [1, 2, 3, 4];
  const states = members.map((id) => {
    const actor = createActor(machine, { input: { id, members } }).start();
    actor.send({ type: 'go' });
    return actor.getSnapshot().value;
  });
  expect(states).toEqual(['idle', 'idle', 'gone', 'gone']);
});

test('a chart shows the combination', () => {
  expect(chartMermaid(machine)).toMatch(/isLast or .*isOdd and not isFirst/);
});
