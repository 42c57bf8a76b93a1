import { maekawaBasic, maekawaPublished } from 'quorate/machines';
import { quorateJson } from '../cli/quorate.js';
import { play } from './scenarios.js';

const served = ({ entries }: { entries: { node: number }[] }) => entries.map(({ node }) => node);

describe('the classic scenarios', () => {
  test.each([
    [
      'maekawa-deadlock',
      'liveness',
      /P1 waits for P3's vote.*P6 waits for P1's vote.*P7 waits for P2's vote/,
    ],
    [
      'maekawa-published-deadlock',
      'liveness',
      /P1 waits for P3's vote.*P2 waits for P4's vote.*P3 waits for P5's vote/,
    ],
    ['lost-token', 'liveness', /P3 is wanting.*P4 is wanting/],
    ['nested-sections', 'liveness', /section A: P2 is wanting and waits for OK from P1/],
    ['lamport-without-fifo', 'safety', /P1 and P2/],
  ])('%s breaks %s', async (name, kind, explanation) => {
    const { violation } = await play(name);
    expect(violation).toMatchObject({ kind, explanation: expect.stringMatching(explanation) });
  });

  test.each([
    ['maekawa-resolved', [1, 6, 7], { INQUIRE: 1, FAILED: 2, RELINQUISH: 1 }],
    ['omitted-reply', [1, 2], { REQUEST: 4, REPLY: 3, RELEASE: 4 }],
    ['lost-token-regenerated', [3, 4], { PING: 5 }],
    ['token-ring-crashed-member', [4, 4], { TOKEN: 7, ACK: 5 }],
    ['nested-sections-ordered', [1, 1, 2, 2], { REQUEST: 4, OK: 4 }],
  ])('%s serves %j', async (name, order, byType) => {
    const run = await play(name);
    expect(run).toMatchObject({ verdict: 'holds', messages: { byType } });
    expect(served(run)).toEqual(order);
  });

  test.each([
    ['run maekawa-published-deadlock --algorithm maekawa', { verdict: 'holds' }],
    ['run omitted-reply --algorithm lamport', { messages: { total: 12 } }],
    ['run omitted-reply --algorithm lamport-omit-both', { messages: { total: 10 } }],
    ['run token-ring-crashed-member --algorithm token-ring', { verdict: 'violated' }],
    ['check nested-sections-ordered', { verdict: 'holds' }],
  ])('"%s" does what its description says', (command, outcome) => {
    expect(quorateJson(command)).toMatchObject(outcome);
  });
});

test.each([
  { ...maekawaBasic, steps: 12 },
  { ...maekawaPublished, steps: 14 },
])('the command of the lesson $name finds its deadlock', ({ lesson, steps }) => {
  const { violation } = quorateJson(lesson!.command.replace('quorate ', ''));
  expect([violation.kind, violation.steps.length]).toEqual(['liveness', steps]);
});
