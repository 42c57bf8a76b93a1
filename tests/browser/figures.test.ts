/** Figures as a real browser and the real Mermaid draw them. */
import { execFileSync } from 'node:child_process';
import { chromium } from 'playwright-core';
import { createDiagram, diagramOf, simulate } from 'quorate';
import { readDiagram } from 'quorate/formats';
import { rolesOf } from 'quorate/core';
import { loadCatalogue, ricartAgrawala } from 'quorate/machines';
import { chartMermaid, chartSvg, layoutChart } from 'quorate/render';
import { diagramMermaid, diagramSvg, layoutDiagram } from 'quorate/render';
import { awkward, awkwardNames, everything, textbookDiagram } from '../render/samples.js';

const machines = [
  everything,
  awkward,
  ...(await loadCatalogue()).flatMap(rolesOf).map(({ machine }) => machine),
];
const charts = machines.map((machine) => [machine.id, machine]);
const schedule = [
  { at: 1, kind: 'loss' },
  { at: 2, kind: 'duplicate' },
  { at: 5, kind: 'partition', nodes: [1, 2] },
  { at: 8, kind: 'heal' },
  { at: 9, kind: 'partition', nodes: [3] },
  { at: 12, kind: 'crash', node: 2 },
  { at: 22, kind: 'recover', node: 2 },
];
const diagrams = Object.entries({
  textbook: readDiagram(textbookDiagram, 'textbook.yaml'),
  quiet: diagramOf(simulate(ricartAgrawala, { nodes: 5, requests: 2 }).trace),
  faulty: diagramOf(simulate(ricartAgrawala, { nodes: 5, schedule }).trace),
  awkward: createDiagram(
    awkwardNames,
    awkwardNames.map((name, process) => ({ name, process, index: 1 })),
    awkwardNames.slice(1).map((_, send) => ({ send, receive: send + 1, to: send + 1 })),
  ),
});

let browser, page;
beforeAll(async () => {
  browser = await chromium.launch({
    executablePath: execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim(),
  });
  page = await browser.newPage();
  await page.route('**/*', (route) => route.abort());
  await page.addScriptTag({ path: 'node_modules/mermaid/dist/mermaid.min.js' });
});
afterAll(() => browser?.close());

/** The labels that overlap another, or that leave the figure or their state's box. */
const misplacedLabels = (svg) =>
  page.evaluate((svg) => {
    const parsed = new DOMParser().parseFromString(svg, 'image/svg+xml');
    if (parsed.querySelector('parsererror, script')) return ['The SVG is not plain XML.'];
    document.body.replaceChildren(parsed.documentElement);
    const labels = [...document.querySelectorAll('text')].map((text) => ({
      text: text.textContent,
      box: text.getBoundingClientRect(),
      frame: (text.closest('.state') ?? text.ownerSVGElement)
        .querySelector('rect')
        .getBoundingClientRect(),
    }));
    const meet = (a, b) =>
      a.left < b.right && b.left < a.right && a.top + 1 < b.bottom && b.top + 1 < a.bottom;
    const within = (a, b) =>
      a.left >= b.left && a.right <= b.right && a.top >= b.top && a.bottom <= b.bottom;
    return labels
      .filter((a) => !within(a.box, a.frame) || labels.some((b) => a !== b && meet(a.box, b.box)))
      .map(({ text }) => text);
  }, svg);

/** The text that Mermaid shows, without white space, since Mermaid breaks long lines. */
const shownByMermaid = (source) =>
  page.evaluate(async (source) => {
    document.body.replaceChildren();
    document.body.innerHTML = (await globalThis.mermaid.render('figure', source)).svg;
    document.querySelectorAll('body style').forEach((style) => style.remove());
    return document.body.textContent.replace(/\s/g, '');
  }, source);
const squeezed = (text) => text.replace(/\s/g, '');

describe.each(charts)('the chart of %s', (_, machine) => {
  test('has no label out of place', async () => {
    expect(await misplacedLabels(chartSvg(await layoutChart(machine)))).toEqual([]);
  });

  test('is drawn by Mermaid, with its names as text', async () => {
    const shown = await shownByMermaid(chartMermaid(machine));
    const events = machine.events.filter((type) => !type.startsWith('xstate.'));
    for (const name of [...Object.keys(machine.states), ...events]) {
      expect(shown).toContain(squeezed(name));
    }
  });
});

describe.each(diagrams)('the %s diagram', (_, diagram) => {
  test.each([
    { timestamps: 'none' },
    { timestamps: 'lamport' },
    { timestamps: 'vector' },
    { timestamps: 'vector', compact: true },
  ])('has no label out of place with %j', async (options) => {
    const svg = diagramSvg(layoutDiagram(diagram, options), { selected: 3 });
    expect(await misplacedLabels(svg)).toEqual([]);
  });

  test('is drawn by Mermaid, with its names as text', async () => {
    const shown = await shownByMermaid(diagramMermaid(diagram, { timestamps: 'vector' }));
    for (const name of diagram.processes) expect(shown).toContain(squeezed(name));
  });
});

test('a figure of its own follows the colour scheme', async () => {
  const svg = diagramSvg(layoutDiagram(diagrams[0][1]));
  const viewer = await browser.newPage();
  await viewer.goto(`data:image/svg+xml,${encodeURIComponent(svg)}`);
  const paper = async (colorScheme) => {
    await viewer.emulateMedia({ colorScheme });
    return viewer.evaluate(() => getComputedStyle(document.querySelector('.paper')).fill);
  };
  expect(await paper('light')).toBe('rgb(255, 255, 255)');
  expect(await paper('dark')).toBe('rgb(18, 22, 29)');
});
