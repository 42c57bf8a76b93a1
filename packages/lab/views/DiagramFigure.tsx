/** A space-time diagram of any length. Only the part in view is drawn. */
import { useLayoutEffect, useMemo, useRef, useState, type ReactNode } from 'react';
import { diagramSvg, positionX, type DiagramLayout } from '../../render/index.js';
import { useSize } from './hooks.js';

interface Props {
  layout: DiagramLayout;
  position?: number;
  selected?: number;
  stamps?: ReadonlyMap<number, string>;
  /** A diagram that is short enough is scaled to be seen whole. */
  whole?: boolean;
  onSelect(event: number | undefined): void;
}

const SCALE = { min: 0.72, max: 1.7 };
const STRETCH_MAX = 3.5;
/** For the legend and a scroll bar. */
const FOOT = 34;
/** Browsers cannot scroll through an element that is much wider. */
const TRACK_MAX = 8_000_000;

/** A short diagram is spread over the width that there is, so that its arrows are less steep. */
function stretched(layout: DiagramLayout, width: number): DiagramLayout {
  const { gutter, eventX, stepX, messageEndX, partitionLabelX } = layout;
  const factor = Math.min(STRETCH_MAX, (width - gutter) / (layout.width - gutter));
  if (factor <= 1) return layout;
  const move = (x: number): number => gutter + (x - gutter) * factor;
  return {
    ...layout,
    width: move(layout.width),
    eventX: eventX.map(move),
    stepX: stepX.map(move),
    messageEndX: messageEndX.map(move),
    partitionLabelX: new Map([...partitionLabelX].map(([span, x]) => [span, move(x)])),
  };
}

export function DiagramFigure({
  layout: natural,
  position,
  selected,
  stamps,
  whole,
  onSelect,
}: Props): ReactNode {
  const [frame, size = { width: 0, height: 0 }] = useSize();
  const scroller = useRef<HTMLDivElement>(null);
  const fit = Math.min(
    size.height / (natural.height + FOOT),
    whole ? size.width / natural.width : 1.1,
  );
  const scale = Math.min(SCALE.max, Math.max(whole ? 1 : SCALE.min, fit));
  const width = size.width / scale;
  const layout = useMemo(() => stretched(natural, Math.floor(width)), [natural, width]);
  const leftMax = Math.max(0, layout.width - width);
  const pace = Math.min(scale, TRACK_MAX / leftMax);

  // The view follows the cursor, or else the selection, whenever that moves out of sight.
  const target =
    position !== undefined ? positionX(layout, position) : layout.eventX[selected ?? -1];
  const [view, setView] = useState({ left: 0, target: -1, width });
  if (!Object.is(view.target, target) || view.width !== width) {
    const hidden = target < view.left + layout.gutter + 30 || target > view.left + width - 60;
    setView({
      left: hidden ? target - width * (target > view.left + width / 2 ? 0.35 : 0.65) : view.left,
      target,
      width,
    });
  }
  const left = Math.max(0, Math.min(leftMax, view.left));
  const { events } = layout.causality.diagram;
  const current =
    position === undefined ? selected : events.findLastIndex(({ step = 0 }) => step < position);
  const laneY = layout.laneY[events[current ?? -1]?.process] * scale;

  useLayoutEffect(() => {
    const request = requestAnimationFrame(() => {
      const element = scroller.current!;
      if (Math.abs(element.scrollLeft - left * pace) > 1) element.scrollLeft = left * pace;
    });
    return () => cancelAnimationFrame(request);
  }, [left, pace]);

  useLayoutEffect(() => {
    if (layout.height * scale <= size.height) return;
    const top = laneY - scroller.current!.scrollTop;
    if (top < 20 || top > size.height - 30) scroller.current!.scrollTop = laneY - size.height / 2;
  }, [laneY, size.height]);

  const html = useMemo(() => {
    const options = { window: { left, width }, selected, stamps, merged: true, standalone: false };
    return { __html: width > 0 ? diagramSvg(layout, options) : '' };
  }, [layout, left, width, selected, stamps]);

  // What is still to come lies under a veil, so that a step moves one box and draws nothing anew.
  const future = {
    translate: `${Math.max(layout.gutter, target - left + 5.5) * scale}px`,
    height: layout.height * scale,
    borderColor: target < left + layout.gutter ? 'transparent' : undefined,
  };

  return (
    <div className="frame" ref={frame}>
      <div
        className={`scroller diagram ${selected === undefined ? '' : 'selecting'}`}
        ref={scroller}
        onScroll={({ currentTarget: { scrollLeft } }) => {
          if (Math.abs(scrollLeft - left * pace) > 1) setView({ ...view, left: scrollLeft / pace });
        }}
        onClick={({ target: part }) => {
          const event = (part as Element).closest<SVGElement>('[data-event]')?.dataset.event;
          onSelect(event === undefined || Number(event) === selected ? undefined : Number(event));
        }}
      >
        <div style={{ width: `calc(100% + ${leftMax * pace}px)` }}>
          <div className="window" style={{ width: `calc(100% - ${leftMax * pace}px)` }}>
            <div dangerouslySetInnerHTML={html} />
            {position !== undefined && <div className="future" style={future} />}
          </div>
        </div>
      </div>
    </div>
  );
}
