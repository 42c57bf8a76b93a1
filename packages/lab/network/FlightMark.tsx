import { memo, type CSSProperties, type ReactNode } from 'react';
import { processName } from '../../core/index.js';
import { messageText } from '../../render/story.js';
import type { Point } from '../../render/svg.js';
import type { Flight } from '../model/timeline.js';
import { pressable } from '../ui/controls.js';
import { isToken } from './appearance.js';
import type { PlacedFlight } from './traffic.js';

interface Props {
  placed: PlacedFlight;
  sender: Point;
  receiver: Point;
  colour: string;
  /** What the latest step did to it. */
  fate?: 'delivered' | 'lost';
  selected: boolean;
  onPick(flight: Flight): void;
}

export const flightName = ({ message, from, to }: Flight): string =>
  `${messageText(message)} from ${processName(from)} to ${processName(to)}`;

/** A tag with a small arrow at its edge, in the direction of its channel. */
const Tag = memo(function Tag({
  label,
  title,
  width,
  height,
  angle,
}: {
  label: string;
  title: string;
  width: number;
  height: number;
  angle: number;
}): ReactNode {
  const reach = Math.min(
    (width / 2 + 1) / Math.abs(Math.cos(angle)),
    (height / 2 + 3) / Math.abs(Math.sin(angle)),
  );
  return (
    <>
      <title>{title}</title>
      <path d={`M${reach - 2} -4l8 4-8 4z`} transform={`rotate(${(angle * 180) / Math.PI})`} />
      <rect x={-width / 2} y={-height / 2} width={width} height={height} rx="5" />
      {label && <text y="3.5">{label}</text>}
    </>
  );
});

export function FlightMark(props: Props): ReactNode {
  const { placed, sender, receiver, colour, fate, selected, onPick } = props;
  const { flight, x, y, width, height, label } = placed;
  const name = flightName(flight);
  const angle = Math.atan2(receiver.y - sender.y, receiver.x - sender.x);
  const style = {
    translate: `${x}px ${y}px`,
    '--type': colour,
    '--from': `${sender.x}px ${sender.y}px`,
  } as CSSProperties;
  const classes = ['flight', fate, selected && 'selected', isToken(flight.message) && 'token'];
  return (
    <g
      className={classes.filter(Boolean).join(' ')}
      style={style}
      {...(!fate && pressable(name, () => onPick(flight)))}
    >
      <Tag {...{ label, width, height, angle }} title={fate ? `${name}, ${fate}` : name} />
    </g>
  );
}
