import fc from 'fast-check';
import { diagramOf, simulate } from 'quorate';
import { readDiagram } from 'quorate/formats';
import { ricartAgrawala } from 'quorate/machines';
import {
  diagramMermaid,
  diagramSvg,
  layoutDiagram,
  mermaidWarning,
  positionX,
} from 'quorate/render';
import { diagramFrom, executions } from '../core/executions.js';
import { textbookDiagram } from './samples.js';

const textbook = readDiagram(textbookDiagram, 'textbook.yaml');
const run = (scenario) => diagramOf(simulate(ricartAgrawala, scenario).trace);
const numbers = (svg, pattern) => [...svg.matchAll(pattern)].map(([, n]) => Number(n));
const texts = (svg, className) =>
  [...svg.matchAll(new RegExp(`class="${className}"[^>]*>([^<]*)`, 'g'))].map(([, text]) => text);

test('time runs to the right along every lane and every arrow', () => {
  const property = fc.property(executions, fc.boolean(), (events, compact) => {
    const diagram = diagramFrom(events);
    const { eventX } = layoutDiagram(diagram, { compact });
    expect([...eventX]).toEqual([...eventX].sort((a, b) => a - b));
    expect(diagram.messages.every(({ send, receive }) => eventX[send] < eventX[receive])).toBe(
      true,
    );
    const places = diagram.events.map(({ process }, event) => `${process} ${eventX[event]}`);
    expect(new Set(places).size).toBe(events.length);
  });
  fc.assert(property, { seed: 8 });
});

test('timestamps are shown, or hidden but for the answers given', () => {
  const shown = (timestamps, stamps?) =>
    texts(diagramSvg(layoutDiagram(textbook, { timestamps }), { stamps }), 'caption stamp').join(
      '',
    );
  expect(shown('none')).toBe('');
  expect(shown('lamport')).toBe('1112233445');
  expect(shown('vector')).toContain('(2,3,4)');
  expect(shown('hidden', new Map([[1, '7']]))).toBe('?7????????');
});

test('selecting an event marks its past, its future and the rest', () => {
  const layout = layoutDiagram(textbook);
  const svg = diagramSvg(layout, { selected: layout.causality.find('e') });
  const marked = (order) =>
    numbers(svg, new RegExp(`"event ${order}" data-event="(\\d+)`, 'g'))
      .map((event) => textbook.events[event].name)
      .join('');
  expect(['before', 'equal', 'after', 'concurrent'].map(marked)).toEqual([
    'adb',
    'e',
    'fj',
    'ghic',
  ]);
});

test('what comes after the position is faint', () => {
  const layout = layoutDiagram(textbook);
  const svg = diagramSvg(layout, { position: 8 });
  expect(numbers(svg, /later" data-event="(\d+)/g)).toEqual([8, 9]);
  expect(positionX(layout, 8)).toBe(layout.eventX[7]);
});

test('a window has all that is in it or crosses it, and little else', () => {
  const diagram = run({ nodes: 5, requests: 40 });
  const layout = layoutDiagram(diagram, { timestamps: 'lamport' });
  const [left, width] = [layout.width / 2, 800];
  const svg = diagramSvg(layout, { window: { left, width } });
  const [events, messages] = [/data-event="(\d+)/g, /data-message="(\d+)/g].map((p) =>
    numbers(svg, p),
  );
  const x = layout.eventX;
  const inside = [...x.keys()].filter((event) => left <= x[event] && x[event] <= left + width);
  const crossing = diagram.messages.flatMap(({ send, receive }, n) =>
    x[send] <= left + width && x[receive] >= left ? [n] : [],
  );
  expect(inside.length).toBeGreaterThan(5);
  expect(events).toEqual(expect.arrayContaining(inside));
  expect(messages).toEqual(expect.arrayContaining(crossing));
  expect(events.length + messages.length).toBeLessThan(diagram.events.length / 10);
});

test('faults are explained in words, in SVG and in Mermaid', () => {
  const schedule = [
    { at: 0, kind: 'loss', from: 3 },
    { at: 40, kind: 'partition', nodes: [1] },
    { at: 41, kind: 'crash', node: 2 },
  ];
  const diagram = run({ nodes: 3, delay: 1, schedule });
  const legend = texts(diagramSvg(layoutDiagram(diagram)), 'note');
  expect(legend).toEqual(['critical section', 'crashed', 'partition', 'lost']);
  const text = diagramMermaid(diagram);
  expect(text).toMatch(/p2--xp\d: REQUEST \(lost\)/);
  expect(text).toContain('Note over p0,p2: partition P1 cut off');
  expect(text).toContain('Note over p1: crashed');
});

test("Mermaid text that passes Mermaid's limit gets a warning", () => {
  expect(mermaidWarning(diagramMermaid(textbook))).toBeUndefined();
  expect(mermaidWarning(diagramMermaid(run({ nodes: 8, requests: 30 })))).toContain('50,000');
});
