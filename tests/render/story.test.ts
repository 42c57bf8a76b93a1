import { simulate } from 'quorate';
import { bully, loadCatalogue, ricartAgrawala } from 'quorate/machines';
import { narrate } from 'quorate/render';

function storyOf(algorithm, scenario) {
  const story = [];
  const observers = [{ stepped: (step, reaction) => story.push(narrate(step, reaction)) }];
  return { story, ...simulate(algorithm, { ...scenario, observers }) };
}

test("a run is told in the chart's own descriptions", () => {
  expect(storyOf(ricartAgrawala, { nodes: 2, delay: 1 }).story.slice(0, 6)).toEqual([
    'P1 stamps a request and asks everyone.',
    'P2 stamps a request and asks everyone.',
    "P1's REQUEST(stamp 1) reaches P2, which is behind by stamp and id, so agrees.",
    "P2's REQUEST(stamp 1) reaches P1, which is ahead by stamp and id, so keeps its OK back.",
    "P2's OK reaches P1, which notes the OK, then has every OK, so enters.",
    'P1 leaves and sends the OKs that it kept back.',
  ]);
});

test('without its machine, a step is told from what the trace holds', () => {
  const [first] = simulate(ricartAgrawala, { nodes: 20 }).trace.steps;
  expect(narrate(first)).toBe(
    'P1 is told to acquire: it sends REQUEST to P2, P3, P4, P5 and 15 more and is now wanting.',
  );
});

test('timeouts and suspicions are told with their cause', () => {
  const { story } = storyOf(bully, { delay: 1, schedule: [{ kind: 'crash', node: 3, at: 50 }] });
  expect(story).toContain('P3 crashes.');
  expect(story.join('\n')).toMatch(/^P2 now suspects P3, and \w/m);
  expect(story.join('\n')).toMatch(/^P2 times out \(\w+\): it \w/m);
});

const message = { type: 'OK' };

// prettier-ignore
test.each([
  [{ kind: 'crash', node: 1, lost: [1, 2] }, 'P1 crashes; 2 messages are lost.'],
  [{ kind: 'loss', from: 1, to: 2, message }, 'The network loses OK from P1 to P2.'],
  [{ kind: 'partition', nodes: [1, 2] }, 'A partition cuts P1, P2 off from the rest.'],
  [{ kind: 'heal' }, 'The partition heals.'],
  [{ kind: 'deliver', node: 2, from: 1, message, section: 'a' }, "In a: P1's OK reaches P2."],
])('%j has a sentence', (step, sentence) => {
  expect(narrate(step)).toBe(sentence);
});

test('a long payload is cut short', () => {
  const ids = Array.from({ length: 1_000 }, (_, id) => id);
  const step = { kind: 'deliver', node: 2, from: 1, message: { type: 'LIST', ids } };
  expect(narrate(step)).toMatch(/^P1's LIST\(ids \[0,1,2,.{1,50}…\) reaches P2\.$/);
});

test('every step of every algorithm, under faults, is one whole sentence', async () => {
  const faults = { loss: 1, duplicate: 1, crash: 1, recover: 1, pause: 1, partition: 1, heal: 1 };
  for (const algorithm of await loadCatalogue()) {
    const { story, steps } = storyOf(algorithm, { faults, until: { steps: 200 } });
    expect(story).toHaveLength(steps);
    expect(
      story.filter(
        (line) => !/^\p{Lu}.*[^.]\.$/u.test(line) || /undefined|NaN|\[object/.test(line),
      ),
    ).toEqual([]);
  }
});
