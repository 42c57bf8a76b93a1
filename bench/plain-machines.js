/** Ordinary machines whose states both `check` and xstate/graph can list. */
import { assign, createMachine, fromPromise } from 'xstate';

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

const count = (key, most) => ({
  guard: ({ context }) => context[key] < most,
  actions: assign({ [key]: ({ context }) => context[key] + 1 }),
});

/** An editor that saves after a pause in the typing, and says so for a while. */
const autosave = (most) =>
  createMachine({
    context: { typed: 0, saves: 0 },
    initial: 'idle',
    on: { TYPE: { ...count('typed', most), target: '.typing' }, CLOSE: '.idle' },
    states: {
      idle: {},
      typing: { after: { 300: [{ ...count('saves', most), target: 'saved' }, 'idle'] } },
      saved: { after: { 2000: 'idle' } },
    },
  });

/** A queue of files, each of which a promise uploads. */
const uploads = (most) =>
  createMachine({
    context: { done: 0, failed: 0 },
    initial: 'idle',
    states: {
      idle: { on: { UPLOAD: 'uploading' } },
      uploading: {
        invoke: {
          src: fromPromise(async () => {}),
          onDone: [{ ...count('done', most), target: 'idle' }, 'idle'],
          onError: [{ ...count('failed', most), target: 'failed' }, 'failed'],
        },
        on: { CANCEL: 'idle' },
      },
      failed: { on: { RETRY: 'uploading', DISMISS: 'idle' } },
    },
  });

/** Each has a small size and a large one. */
const SIZES = [
  [switches, 6, 12],
  [grid, 20, 200],
  [questionnaire, 5, 11],
  [shop, 4, 19],
  [autosave, 10, 130],
  [uploads, 10, 90],
];

export const machines = (small) =>
  byName(SIZES, ([make, few, many]) => [make.name, make(small ? few : many)]);
