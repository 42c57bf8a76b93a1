/** Seeded random programs run on Chromium's `navigator.locks`, and on three nodes of ours. */
import { build } from 'esbuild';
import fc from 'fast-check';
import type { Browser, Page } from 'playwright-core';
import { launchChromium, loopbackPage } from './chromium.js';

let browser: Browser;
let page: Page;
let problems: string[];

beforeAll(async () => {
  const entryPoints = ['tests/browser/web-locks-page.js'];
  const { outputFiles } = await build({ entryPoints, bundle: true, write: false });
  browser = await launchChromium();
  ({ page, problems } = await loopbackPage(browser));
  // Web Locks needs a secure origin, and loopback is one. No request leaves the browser.
  await page.route('http://127.0.0.1/', (route) => route.fulfill({ contentType: 'text/html' }));
  await page.goto('http://127.0.0.1/');
  await page.addScriptTag({ content: outputFiles[0].text });
});
afterAll(() => browser?.close());

const mode = fc.constantFrom('exclusive', 'shared');
const call = (options: fc.Arbitrary<object>, signal: fc.Arbitrary<unknown>) =>
  fc.record({
    name: fc.constantFrom('x', 'x', 'y'),
    body: fc.constantFrom('hold', 'hold', 'hold', 'return', 'throw'),
    options,
    signal,
  });
const anySignal = fc.constantFrom(false, false, 'live', 'live', 'aborted');
const waiting = call(fc.record({ mode }), anySignal);
// Web Locks refuses `signal` beside `ifAvailable`, and we accept it.
const trying = call(fc.record({ mode, ifAvailable: fc.constant(true) }), fc.constant(false));
const stealing = call(fc.constant({ steal: true }), fc.constant(false));
const misstealing = call(
  fc.record({ mode, ifAvailable: fc.boolean(), steal: fc.constant(true) }),
  anySignal,
);

// A release, an abort or a steal in the same tick as a request is a race in Chromium itself.
const step = fc.oneof(
  {
    weight: 5,
    arbitrary: fc.record({
      node: fc.nat(2),
      requests: fc.array(fc.oneof(waiting, waiting, trying), { minLength: 1, maxLength: 3 }),
    }),
  },
  fc.record({ node: fc.nat(2), requests: fc.tuple(fc.oneof(stealing, stealing, misstealing)) }),
  { weight: 4, arbitrary: fc.record({ release: fc.nat(100) }) },
  fc.record({ abort: fc.nat(100) }),
);

test.each([
  ['the leader', 0],
  ['a follower', 1],
  ['three nodes', undefined],
])(
  'random programs on %s give the same grants, errors and queries',
  async (_, node) => {
    const seen = new Set<string>();
    await fc.assert(
      fc.asyncProperty(
        fc.array(step, { minLength: 4, maxLength: 16, size: 'max' }),
        async (steps) => {
          const program = steps.map((each) => (node === undefined ? each : { ...each, node }));
          const { native, ours } = await page.evaluate<Record<string, { outcomes: unknown[] }[]>>(
            `compare(${JSON.stringify(program)})`,
          );
          expect(ours).toEqual(native);
          for (const outcome of native.at(-1)!.outcomes) seen.add(String([outcome].flat()[0]));
        },
      ),
      { seed: 1, numRuns: Number(process.env.RUNS ?? 30) },
    );
    expect([...seen].sort()).toEqual([
      'AbortError',
      'NotSupportedError',
      'RangeError',
      'released',
      'returned',
      'too early',
    ]);
    expect(problems).toEqual([]);
  },
  180_000,
);

test('the same mistakes give the same errors', async () => {
  const { native, ours } = await page.evaluate<Record<string, string[]>>('compareMistakes()');
  expect([ours, new Set(native)]).toEqual([native, new Set(['TypeError'])]);
});
