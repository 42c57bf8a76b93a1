/** A thumbnail of a chart that is larger than its panel. Pointing at it moves the view. */
import type { PointerEvent, ReactNode } from 'react';
import type { ChartLayout } from '../../render/index.js';
import type { Box, Point } from '../../render/svg.js';

interface Props {
  layout: ChartLayout;
  active: readonly string[];
  /** The part in view, in the layout's pixels. */
  view: Box;
  onMove(centre: Point): void;
}

const SIDE = 96;

export function Overview({ layout, active, view, onMove }: Props): ReactNode {
  const scale = SIDE / Math.max(layout.width, layout.height);
  const move = ({ buttons, clientX, clientY, currentTarget }: PointerEvent): void => {
    if (buttons !== 1) return;
    const { left, top } = currentTarget.getBoundingClientRect();
    onMove({ x: (clientX - left) / scale, y: (clientY - top) / scale });
  };
  return (
    <svg
      className="overview"
      aria-hidden
      width={layout.width * scale}
      height={layout.height * scale}
      viewBox={`0 0 ${layout.width} ${layout.height}`}
      onPointerDown={move}
      onPointerMove={move}
    >
      {layout.states.map(({ id, kind, x, y, width, height }) => (
        <rect
          key={id}
          className={`${kind} ${active.includes(id) ? 'lit' : ''}`}
          {...{ x, y, width, height }}
        />
      ))}
      <rect className="view" {...view} />
    </svg>
  );
}
