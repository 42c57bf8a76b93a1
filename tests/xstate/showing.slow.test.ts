/** Children in the story, the inspector and a chart. */
import { createMachine } from 'xstate';
import { createSystem, fromMachine } from 'quorate';
import { chartJson, chartMermaid, narrate } from 'quorate/render';
import { displayOf } from '../../packages/core/index.js';
import { checkout } from '../../examples/xstate/checkout.js';
import { folderWith, quorate } from '../cli/quorate.js';
import { blocksOf } from '../docs/manual.js';

const algorithm = fromMachine(checkout);

/** The payment fails once, which shows a toast, and then succeeds. */
function payTwice(options) {
  const system = createSystem(algorithm, options);
  const send = (type) => system.take({ kind: 'application', node: 1, type });
  const answer = (type) => system.take({ kind: 'host', node: 1, type });
  [send('CHECK_OUT'), send('PAY'), answer('quorate.error'), send('PAY')].forEach((step) =>
    expect(step).toBeDefined(),
  );
  system.take({ kind: 'timeout', node: 1 }, 9000);
  answer('quorate.done');
}

test('the story says what the children do, and what is in flight', () => {
  const lines = [];
  const stepped = (step, reaction) =>
    lines.push(narrate(step, reaction, { display: displayOf(algorithm) }));
  payTwice({ observers: [{ stepped }] });
  expect(lines).toEqual([
    'CHECK_OUT arrives: the machine is now paying and starts payment.',
    'PAY arrives: the machine moves payment to charging and starts payment/charge.',
    'payment/charge fails: the machine moves toasts to shown and payment to editing.',
    'PAY arrives: the machine moves payment to charging and starts payment/charge.',
    'The 3000 ms timer of toasts fires while payment/charge is in flight: the machine moves toasts to hidden.',
    'payment/charge resolves: the machine is now thanks, sees payment end and stops toasts.',
  ]);
});

test('the inspector gets each child as an actor, with the events between them', () => {
  const wires = [];
  payTwice({ inspect: (wire) => wires.push(wire) });
  const actors = wires.filter(({ type }) => type === '@xstate.actor');
  const nameOf = (id) => actors.find(({ sessionId }) => sessionId === id)?.name;
  expect(actors.slice(2).map(({ name, parentId }) => `${nameOf(parentId)} > ${name}`)).toEqual([
    'P1 > toasts',
    'P1 > payment',
    'payment > charge',
    'payment > charge',
  ]);
  const show = wires.find(({ type, event }) => type === '@xstate.event' && event.type === 'SHOW');
  expect([nameOf(show.sourceId), nameOf(show.sessionId)]).toEqual(['payment', 'toasts']);
  const lastStatus = ({ sessionId }) =>
    wires.findLast((wire) => wire.snapshot && wire.sessionId === sessionId).snapshot.status;
  expect(actors.slice(1).map(lastStatus)).toEqual(['done', 'stopped', 'done', 'error', 'done']);
});

test('a chart shows what a state invokes, and its JSON loads again', () => {
  expect(chartMermaid(checkout)).toMatch(/invoke.*payment/);
  expect(chartMermaid(checkout)).not.toContain('xstate.');
  const config = JSON.parse(chartJson(checkout));
  expect(config.states.paying.invoke).toMatchObject([
    { src: 'payment', onDone: [{ target: 'thanks' }, { target: 'cart' }] },
  ]);
  expect(chartJson(createMachine(config))).toBe(chartJson(checkout));
  expect(quorate('chart examples/xstate/checkout.ts --actor payment').stdout).toContain('charging');
});

test('the guide shows what the commands print, and its repairs work', () => {
  const blocks = blocksOf('docs/your-own-machine.md');
  const files = Object.fromEntries(
    blocks.filter(({ file }) => file).map(({ file, code }) => [file, code]),
  );
  const transcripts = blocks.filter(({ code }) => code.startsWith('$ npx quorate '));
  expect(transcripts).toHaveLength(1);
  for (const { code } of transcripts) {
    const [command, ...printed] = code.split('\n');
    const { stdout } = quorate(command.slice('$ npx quorate '.length), { cwd: folderWith(files) });
    expect(stdout).toContain(printed.join('\n'));
  }
  const mended = files['editor.ts'].replace(
    "TYPE: { actions: 'edit' }",
    "TYPE: { target: 'dirty', actions: 'edit' }",
  );
  const cwd = folderWith({ ...files, 'editor.ts': mended });
  expect(
    ['editor.ts', 'editor.check.ts'].map((file) => quorate(['check', file], { cwd }).status),
  ).toEqual([0, 0]);
});
