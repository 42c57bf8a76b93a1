import { readdirSync, readFileSync } from 'node:fs';
import { catalogue } from 'quorate/machines';
import { openSource } from '../../packages/lab/model/document.js';
import { exampleOf } from '../../packages/lab/model/examples.js';
import { changed, idleFlags } from '../../packages/lab/model/settings.js';
import { appearanceOf } from '../../packages/lab/network/appearance.js';

const texts = Object.fromEntries(
  readdirSync('scenarios').map((file) => [
    file.replace('.yaml', ''),
    readFileSync(`scenarios/${file}`, 'utf8'),
  ]),
);
const library = { scenarios: async () => texts };

test.each(Object.keys(catalogue))(
  "the picker's run of %s ends, and can be drawn at every step",
  async (name) => {
    const { branch, source } = await openSource(exampleOf(name), library);
    const { algorithm, trace, timeline } = branch;
    expect([trace.algorithm, branch.interruption]).toEqual([name, undefined]);
    expect(idleFlags(algorithm, source.flags ?? {}, trace.scenario)).toEqual([]);
    if (!algorithm.lesson) expect(trace.verdict).toBe('holds');
    for (let position = 0; position <= trace.steps.length; position++) {
      const drawn = timeline.at(position).processes.map((each) => appearanceOf(each, branch, 0));
      expect(JSON.stringify(drawn)).not.toMatch(/undefined|NaN|\[object/);
    }
  },
);

test.each(['later', 'earlier', 'both'])(
  "the picker's run of lamport-omit-%s omits a REPLY",
  async (which) => {
    const example = exampleOf(`lamport-omit-${which}`);
    const messagesOf = async (source) =>
      (await openSource(source, library)).branch.timeline.messages.size;
    expect(await messagesOf(example)).toBeLessThan(
      await messagesOf({ ...example, algorithm: 'lamport' }),
    );
  },
);

test.each(Object.keys(texts))('%s takes one process more, or one fewer', async (scenario) => {
  const doc = await openSource({ scenario }, library);
  const { nodes, roles } = doc.branch.trace.scenario;
  const [role, ids] = Object.entries(roles ?? { '': nodes }).at(-1);
  for (const by of ids.length > 1 ? [1, -1] : [1]) {
    const others = Object.entries(roles ?? {})
      .slice(0, -1)
      .map(([name, { length }]) => `${name}=${length},`);
    const text = role ? `${others.join('')}${role}=${ids.length + by}` : String(ids.length + by);
    const { branch } = await openSource(changed(doc, { nodes: text }), library);
    expect(branch.trace.scenario.nodes).toHaveLength(nodes.length + by);
  }
});

test('a chart that is split by section is shown whole in each', async () => {
  const source = { algorithm: 'elected-lock', flags: { sections: 'a,b' } };
  const { branch } = await openSource(source, library);
  const entry = branch.trace.steps.findIndex(
    ({ tags, section }) => section === 'b' && tags?.includes('held'),
  );
  const { node } = branch.trace.steps[entry];
  const [a, b] = branch.timeline.at(entry + 1).processes.find(({ id }) => id === node).instances;
  expect([a.tags.includes('held'), b.tags.includes('held')]).toEqual([false, true]);
  expect(b.state).toMatchObject({ election: a.state.election, client: expect.anything() });
  expect(b.context.term).toBeGreaterThan(0);
  expect(a.context).not.toEqual(b.context);
});
