/** A space-time diagram of any length. Only the part in view is drawn. */
import {
  memo,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
  type MouseEvent,
  type ReactNode,
} from 'react';
import { diagramSvg, positionX, type DiagramLayout } from '../../render/index.js';
import { eventNear, eventTitle } from '../../render/diagram/layout.js';
import { eventSvg } from '../../render/diagram/svg.js';
import { useSize, type Size } from '../ui/hooks.js';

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
const LANE_GROWTH_MAX = 36;
const CLICK_REACH = 20;
/** For the legend and a scroll bar. */
const FOOT = 34;
/** Browsers cannot scroll through an element that is much wider. */
const TRACK_MAX = 8_000_000;

const clamp = (value: number, min: number, max: number): number =>
  Math.max(min, Math.min(max, value));

/** A small diagram is spread over the room that there is, so that its arrows are told apart. */
function stretched(layout: DiagramLayout, width: number, height: number): DiagramLayout {
  const { gutter, eventX, stepX, messageEndX, partitionLabelX, laneY, laneHeight } = layout;
  const across = clamp((width - gutter) / (layout.width - gutter), 1, STRETCH_MAX);
  const move = (x: number): number => gutter + (x - gutter) * across;
  const spare = clamp((height - FOOT - layout.height) / laneY.length, 0, LANE_GROWTH_MAX);
  return {
    ...layout,
    height: layout.height + spare * laneY.length,
    laneHeight: laneHeight + spare,
    laneY: laneY.map((y, lane) => y + spare * (lane + 0.5)),
    ...(across > 1 && {
      width: move(layout.width),
      eventX: eventX.map(move),
      stepX: stepX.map(move),
      messageEndX: messageEndX.map(move),
      partitionLabelX: new Map([...partitionLabelX].map(([span, x]) => [span, move(x)])),
    }),
  };
}

/** Lettering grows with the view, as on a projector, but not so that lanes go out of sight. */
function scaleOf(layout: DiagramLayout, room: Size, whole?: boolean): number {
  const [across, down] = [room.width / layout.width, room.height / (layout.height + FOOT)];
  const wanted =
    whole && across >= SCALE.min ? across : Math.max(1.1, room.width / (whole ? 1100 : 850));
  return clamp(Math.min(wanted, down), SCALE.min, SCALE.max);
}

const Marks = memo(({ svg }: { svg: string }) => <g dangerouslySetInnerHTML={{ __html: svg }} />);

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
  /** Where the scroll bar was last put, which tells the user's scrolling from the view's own. */
  const scrolled = useRef(0);
  const scale = scaleOf(natural, size, whole);
  const [width, height] = [size.width / scale, size.height / scale];
  const layout = useMemo(
    () => stretched(natural, Math.floor(width), height),
    [natural, width, height],
  );
  const leftMax = Math.max(0, layout.width - width);
  const pace = Math.min(scale, TRACK_MAX / leftMax);

  // The view follows the cursor, or else the selection, whenever that moves out of sight.
  const target =
    position !== undefined ? positionX(layout, position) : layout.eventX[selected ?? -1];
  const [view, setView] = useState({ left: 0, target: -1, width });
  let left = clamp(view.left, 0, leftMax);
  if (width > 0 && (!Object.is(view.target, target) || view.width !== width)) {
    if (target < left + layout.gutter + 30 || target > left + width - 60) {
      const share = target > left + width / 2 ? 0.35 : 0.65;
      left = clamp(target - width * share, 0, leftMax);
    }
    setView({ left, target, width });
  }
  const { events, steps } = layout.causality.diagram;
  const current =
    position === undefined ? selected : events.findLastIndex(({ step = 0 }) => step < position);
  const laneY = layout.laneY[events[current ?? -1]?.process] * scale;

  useLayoutEffect(() => {
    const request = requestAnimationFrame(() => {
      const element = scroller.current!;
      if (Math.abs(scrolled.current - left * pace) <= 1) return;
      element.scrollLeft = left * pace;
      scrolled.current = element.scrollLeft;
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
    translate: `${Math.max(layout.gutter, target - left + (layout.compact ? 4.5 : 8)) * scale}px`,
    height: layout.height * scale,
    borderColor: target < left + layout.gutter ? 'transparent' : undefined,
  };

  const latest =
    position !== undefined && events[current!]?.step === position - 1 ? current : undefined;

  const eventUnder = ({ clientX, clientY, currentTarget }: MouseEvent): number | undefined => {
    const box = currentTarget.getBoundingClientRect();
    const point = { x: left + (clientX - box.left) / scale, y: (clientY - box.top) / scale };
    return eventNear(layout, point, CLICK_REACH);
  };
  const hover = (pointer: MouseEvent<HTMLElement>): void => {
    const [event, element] = [eventUnder(pointer), pointer.currentTarget];
    element.title = event === undefined ? '' : eventTitle(layout.causality.diagram, event);
    element.style.cursor = event === undefined ? '' : 'pointer';
  };

  return (
    <div className="frame" ref={frame}>
      <div
        className={`scroller diagram ${selected === undefined && position !== steps ? 'veiled' : ''}`}
        ref={scroller}
        onScroll={({ currentTarget: { scrollLeft } }) => {
          if (scrollLeft === scrolled.current) return;
          scrolled.current = scrollLeft;
          setView({ ...view, left: scrollLeft / pace });
        }}
      >
        <div style={{ width: `calc(100% + ${leftMax * pace}px)` }}>
          <div className="window" style={{ width: `calc(100% - ${leftMax * pace}px)` }}>
            <div
              className="drawing"
              dangerouslySetInnerHTML={html}
              onPointerMove={hover}
              onClick={(click) => {
                const event = eventUnder(click);
                onSelect(event === selected ? undefined : event);
              }}
            />
            {position !== undefined && <div className="future" style={future} />}
            {latest !== undefined && selected === undefined && target - left > layout.gutter && (
              <svg
                className="latest quorate-figure quorate-diagram"
                aria-hidden
                style={{ translate: `${(target - left) * scale}px ${laneY}px`, scale }}
              >
                <circle r="8" />
                <Marks svg={eventSvg(layout, latest)} />
              </svg>
            )}
          </div>
        </div>
      </div>
    </div>
  );
}
