import { folderWith, quorate } from './quorate.js';

const chart = ({
  initial = 'idle',
  target = 'busy',
  guard = 'may',
  action = 'note',
  delay = 'soon',
}) => `
import { setup } from 'xstate';
export const machine = setup({ guards: { may: () => true }, actions: { note() {} }, delays: { soon: 5 } })
  .createMachine({
    initial: '${initial}',
    states: {
      idle: { on: { go: { target: '${target}',
        guard: '${guard}',
        actions: '${action}' } } },
      busy: { after: { ${delay}: 'idle' } },
    },
  });`;

test.each([
  ['initial', 5],
  ['target', 7],
  ['guard', 8],
  ['action', 9],
  ['delay', 10],
])('a misspelt %s is reported with the file and line that have it', (part, line) => {
  const cwd = folderWith({
    'chart.js': chart({ [part]: 'oops' }),
    'main.js': `import { machine } from './chart.js';
      export default { name: 'mine', family: { name: 'mine', request: 'go' }, machine };`,
  });
  const { stderr } = quorate('run main.js', { cwd });
  expect(stderr).toMatch(new RegExp(`chart\\.js:${line}: [^]*oops`));
});
