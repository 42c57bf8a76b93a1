/** `check` beside xstate/graph, on plain machines that both can explore. */
import { assign, createMachine } from 'xstate';
import { getAdjacencyMap, getShortestPaths } from 'xstate/graph';
import { check, fromMachine } from 'quorate';
import { median, quick, table, times, whole } from './report.js';

const range = (length) => Array.from({ length }, (_, index) => index);
const byName = (names, make) => Object.fromEntries(names.map(make));

/** Independent switches, each a parallel region. */
const switches = (count) =>
  createMachine({
    type: 'parallel',
    states: byName(range(count), (n) => [
      `switch${n}`,
      {
        initial: 'off',
        states: { off: { on: { [`ON${n}`]: 'on' } }, on: { on: { [`OFF${n}`]: 'off' } } },
      },
    ]),
  });

/** A walk on a square, all in the context. */
const grid = (size) => {
  const step = (key, by) => ({
    guard: ({ context }) => context[key] + by >= 0 && context[key] + by < size,
    actions: assign({ [key]: ({ context }) => context[key] + by }),
  });
  return createMachine({
    context: { x: 0, y: 0 },
    on: { LEFT: step('x', -1), RIGHT: step('x', 1), UP: step('y', -1), DOWN: step('y', 1) },
  });
};

/** A form with a page for each question, which remembers the answers. */
const questionnaire = (pages) => {
  const answer = (page, value) => ({
    target: `page${page + 1}`,
    actions: assign({ answers: ({ context }) => context.answers.with(page, value) }),
  });
  const pageOf = (page) => ({
    on: { YES: answer(page, true), NO: answer(page, false), BACK: `page${Math.max(0, page - 1)}` },
  });
  return createMachine({
    context: { answers: range(pages).map(() => false) },
    initial: 'page0',
    states: {
      ...byName(range(pages), (page) => [`page${page}`, pageOf(page)]),
      [`page${pages}`]: { on: { RESTART: 'page0' } },
    },
  });
};

/** A shop with a few pages and a cart of three products. */
const shop = (most) => {
  const change = (product, by) => ({
    guard: ({ context }) => context[product] + by >= 0 && context[product] + by <= most,
    actions: assign({ [product]: ({ context }) => context[product] + by }),
  });
  const products = ['tea', 'milk', 'cake'];
  const changes = (verb, by) => byName(products, (name) => [`${verb}_${name}`, change(name, by)]);
  return createMachine({
    context: byName(products, (name) => [name, 0]),
    initial: 'browsing',
    states: {
      browsing: { on: { ...changes('ADD', 1), CART: 'cart' } },
      cart: { on: { ...changes('REMOVE', -1), BACK: 'browsing', NEXT: 'checkout' } },
      checkout: {
        initial: 'address',
        on: { CANCEL: 'cart' },
        states: {
          address: { on: { NEXT: 'payment' } },
          payment: { on: { BACK: 'address', NEXT: 'review' } },
          review: { on: { BACK: 'payment' } },
        },
      },
    },
  });
};

const MACHINES = quick
  ? { switches: switches(6), grid: grid(20), questionnaire: questionnaire(5), shop: shop(4) }
  : { switches: switches(12), grid: grid(200), questionnaire: questionnaire(11), shop: shop(19) };

async function timed(explore) {
  const runs = [];
  for (let run = 0; run < (quick ? 1 : 3); run++) {
    const start = performance.now();
    runs.push({ states: await explore(), ms: performance.now() - start });
  }
  return { states: runs[0].states, ms: median(runs.map(({ ms }) => ms)) };
}

const rows = [];
for (const [name, machine] of Object.entries(MACHINES)) {
  const paths = await timed(() => getShortestPaths(machine).length);
  const map = await timed(() => Object.keys(getAdjacencyMap(machine, {})).length);
  const ours = await timed(async () => {
    const { verdict, states } = await check(fromMachine(machine));
    if (verdict !== 'holds') throw new Error(`${name} is ${verdict}.`);
    return states;
  });
  if (ours.states !== paths.states || ours.states !== map.states) {
    throw new Error(`${name}: ${ours.states} states, against ${paths.states} and ${map.states}.`);
  }
  const speeds = [paths, map].map(({ ms }) => times(ms / ours.ms));
  rows.push([name, ...[ours.states, paths.ms, map.ms, ours.ms].map(whole), ...speeds]);
}
table(
  'Every state of a plain machine, in ms',
  [
    'machine',
    'states',
    '`getShortestPaths`',
    '`getAdjacencyMap`',
    '`check`',
    'against the paths',
    'against the map',
  ],
  rows,
);
