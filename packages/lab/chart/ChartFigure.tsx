/** A statechart that is drawn once, and then only lit. */
import { useEffect, useLayoutEffect, useMemo, useRef, useState, type ReactNode } from 'react';
import type { AnyStateMachine, AnyStateNode, StateValue } from 'xstate';
import { messageOf, statesIn } from '../../core/index.js';
import { chartSvg, layoutChart, type ChartLayout } from '../../render/index.js';
import { useSize, type Size } from '../ui/hooks.js';

interface Props {
  machine: AnyStateMachine;
  active: readonly string[];
  taken: readonly string[];
  /** How much larger than fits. At 0 the whole chart is shown, however small its text. */
  zoom: number;
}

/** A chart that would be smaller than the least could not be read, so it scrolls. */
const SCALE = { min: 0.7, scrolling: 0.85, max: 1.6 };
const ROOMY_WIDTH = 900;

/** The active states, outermost first. */
export function activeStates(state: AnyStateNode, value: StateValue | undefined): AnyStateNode[] {
  const inner = typeof value === 'string' ? { [value]: undefined } : (value ?? {});
  return [
    state,
    ...Object.entries(inner).flatMap(([key, rest]) => activeStates(state.states[key], rest)),
  ];
}

type Layout = ChartLayout & { descriptions: boolean };

/** With and without descriptions, and with regions side by side or stacked. The narrowest is first. */
function useLayouts(machine: AnyStateMachine, roomy: boolean | undefined): Layout[] | string {
  const [done, setDone] = useState<{ machine: AnyStateMachine; layouts: Layout[] | string }>();
  useEffect(() => {
    if (roomy === undefined) return;
    let wanted = true;
    const hasRegions = statesIn(machine.root).some(({ type }) => type === 'parallel');
    const widths = hasRegions ? [0, Infinity] : [0];
    const choices = (roomy ? [false, true] : [false]).flatMap((descriptions) =>
      widths.map(async (width) => ({
        ...(await layoutChart(machine, { descriptions, width })),
        descriptions,
      })),
    );
    void Promise.all(choices)
      .catch((error) => `The chart cannot be drawn: ${messageOf(error)}`)
      .then((layouts) => wanted && setDone({ machine, layouts }));
    return () => void (wanted = false);
  }, [machine, roomy]);
  return done?.machine === machine ? done.layouts : 'Laying out the chart…';
}

const fitOf = ({ width, height }: Size, room: Size): number =>
  Math.min((room.width - 16) / width, (room.height - 16) / height);

function readableScale(layout: ChartLayout, room: Size): number {
  const [fit, across] = [fitOf(layout, room), fitOf(layout, { ...room, height: Infinity })];
  if (fit >= SCALE.min) return Math.min(SCALE.max, fit);
  return Math.max(SCALE.min, Math.min(SCALE.scrolling, across));
}

/** With descriptions if they can be read, and else the largest. It had better not scroll sideways. */
function bestOf(layouts: Layout[], room: Size, least: number): Layout {
  const largest = layouts.toSorted((a, b) => fitOf(b, room) - fitOf(a, room));
  return (
    largest.find((each) => each.descriptions && fitOf(each, room) >= SCALE.scrolling) ??
    largest.find(({ width }) => width * least <= room.width - 16) ??
    layouts[0]
  );
}

function bringIntoView(scroller: HTMLElement, part: Element): void {
  const [view, box] = [scroller.getBoundingClientRect(), part.getBoundingClientRect()];
  const offset = (start: number, end: number, from: number, to: number): number =>
    start >= from && end <= to ? 0 : Math.min(start - from - 8, (start + end - from - to) / 2);
  scroller.scrollBy(
    offset(box.left, box.right, view.left, view.right),
    offset(box.top, box.bottom, view.top, view.bottom),
  );
}

export function ChartFigure({ machine, active, taken, zoom }: Props): ReactNode {
  const [frame, size] = useSize();
  const scroller = useRef<HTMLDivElement>(null);
  const layouts = useLayouts(machine, size && size.width > ROOMY_WIDTH);
  const drawn = typeof layouts === 'string' ? undefined : bestOf(layouts, size!, zoom && SCALE.min);
  const html = useMemo(() => drawn && { __html: chartSvg(drawn, { standalone: false }) }, [drawn]);
  const fit = drawn ? fitOf(drawn, size!) : 1;
  const scale = drawn && zoom > 0 ? zoom * readableScale(drawn, size!) : fit;
  const lit = [...active, ...taken].join('\n');

  useLayoutEffect(() => {
    const root = scroller.current!;
    for (const part of root.querySelectorAll<SVGElement>('[data-state], [data-transition]')) {
      const { state, transition } = part.dataset;
      if (state !== undefined) part.classList.toggle('active', active.includes(state));
      else part.classList.toggle('taken', taken.includes(transition!));
    }
    if (scale <= fit) return;
    const parts = [root.querySelector('.leaf.active'), root.querySelector('.taken')];
    const request = requestAnimationFrame(() =>
      parts.forEach((part) => part && bringIntoView(root, part)),
    );
    return () => cancelAnimationFrame(request);
  }, [html, lit, scale]);

  return (
    <div className="frame" ref={frame}>
      <div className="scroller chart" ref={scroller}>
        {drawn ? (
          <div
            style={{ width: drawn.width * scale, height: drawn.height * scale }}
            dangerouslySetInnerHTML={html}
          />
        ) : (
          <p className="empty">{layouts as string}</p>
        )}
      </div>
    </div>
  );
}
