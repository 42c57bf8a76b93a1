import fc from 'fast-check';
import { statesIn, transitionsFrom } from 'quorate/core';
import { rolesOf } from 'quorate/core';
import { loadCatalogue } from 'quorate/machines';
import { chartJson, chartMermaid, chartSvg, layoutChart, transitionKey } from 'quorate/render';
import { createMachine } from 'xstate';
import { awkward, everything } from './samples.js';

const machines = [
  everything,
  awkward,
  ...(await loadCatalogue()).flatMap(rolesOf).map(({ machine }) => machine),
];
const attributes = (svg, name) =>
  [...svg.matchAll(new RegExp(`${name}="([^"]*)"`, 'g'))]
    .map(([, value]) => value.replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code)))
    .sort();

describe.each(machines.map((machine) => [machine.id, machine]))('%s', (_, machine) => {
  const states = statesIn(machine.root);

  test('the SVG has every state and every transition once', async () => {
    const svg = chartSvg(await layoutChart(machine));
    const keys = states.flatMap(transitionsFrom).map(transitionKey);
    expect(new Set(keys).size).toBe(keys.length);
    expect(attributes(svg, 'data-state')).toEqual(states.map(({ id }) => id).sort());
    expect([...new Set(attributes(svg, 'data-transition'))]).toEqual(keys.sort());
    expect(svg).not.toMatch(/NaN|undefined|<script/);
  });

  test('XState reads the JSON back as the same chart', () => {
    const copy = createMachine(JSON.parse(chartJson(machine)));
    expect(chartJson(copy)).toBe(chartJson(machine));
    expect(chartMermaid(copy)).toBe(chartMermaid(machine));
  });
});

test('guards, actions, delays and the order of alternatives are named', () => {
  const text = chartMermaid(everything);
  for (const row of [
    'start [1. isReady and not isLate]',
    'start [else] / send(NO)',
    'done<br>after timeout / giveUp',
    'always [isQuick]',
    'entry / forget',
    'exit / assign\n',
    'reset → idle',
    'PING / pong',
    'NOTE [inline]',
  ]) {
    expect(text).toContain(row);
  }
  expect(text).not.toContain('xstate.');
});

test('active states and taken transitions are lit without a new layout', async () => {
  const layout = await layoutChart(everything);
  const [transition] = everything.root.transitions.get('PING');
  const svg = chartSvg(layout, { active: ['watching'], taken: [transitionKey(transition)] });
  expect(attributes(svg, 'active" data-state')).toEqual(['watching']);
  expect(attributes(svg, 'taken" data-transition')).toEqual(['everything/PING/0']);
  expect(await layoutChart(everything)).toEqual(layout);
});

test('a machine without states is one box', async () => {
  const machine = createMachine({ id: 'flat', on: { PING: { actions: 'count' } } });
  expect((await layoutChart(machine)).states).toHaveLength(1);
  expect(chartMermaid(machine)).toContain('s0 : PING / count');
});

test('a chart that is folded in any way still has the state that is active', async () => {
  const states = machines.flatMap(({ root }) => statesIn(root).map((state) => ({ root, state })));
  const folds = async ({ root, state }, isDetailed, activeOnly) => {
    const active = statesIn(root)
      .filter(({ path }) => path.every((key, depth) => key === state.path[depth]))
      .map(({ id }) => id);
    const folding = {
      active,
      open: active.slice(0, -1),
      detailed: isDetailed ? active : [],
      activeOnly,
    };
    const svg = chartSvg(await layoutChart(root.machine, { folding }));
    expect(attributes(svg, 'data-state')).toContain(state.id);
    expect(
      attributes(svg, 'data-state').filter((id) =>
        statesIn(state)
          .slice(1)
          .some((inner) => inner.id === id),
      ),
    ).toEqual([]);
    expect(svg).not.toMatch(/NaN|undefined/);
  };
  const property = fc.asyncProperty(fc.constantFrom(...states), fc.boolean(), fc.boolean(), folds);
  await fc.assert(property, { seed: 1, numRuns: 60 });
});
