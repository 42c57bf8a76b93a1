import type { CSSProperties, ReactNode } from 'react';
import { processName } from '../../core/index.js';
import { messageText } from '../../render/story.js';
import type { Point } from '../../render/svg.js';
import type { Flight } from '../model/timeline.js';
import { pressable } from '../views/controls.js';
import { isToken } from './appearance.js';
import type { PlacedFlight } from './geometry.js';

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

/** A tag with a small arrow at its edge that points to the receiver. */
export function FlightMark({
  placed,
  sender,
  receiver,
  colour,
  fate,
  selected,
  onPick,
}: Props): ReactNode {
  const { flight, x, y, width, height, label } = placed;
  const angle = Math.atan2(receiver.y - y, receiver.x - x);
  const reach = Math.min(
    (width / 2 + 1) / Math.abs(Math.cos(angle)),
    (height / 2 + 3) / Math.abs(Math.sin(angle)),
  );
  const style = {
    '--type': colour,
    '--at': `${x}px ${y}px`,
    '--from': `${sender.x}px ${sender.y}px`,
  } as CSSProperties;
  const classes = ['flight', fate, selected && 'selected', isToken(flight.message) && 'token'];
  return (
    <g
      className={classes.filter(Boolean).join(' ')}
      style={style}
      data-flight={flight.id}
      {...(!fate && pressable(flightName(flight), () => onPick(flight)))}
    >
      <title>{flightName(flight) + (fate ? `, ${fate}` : '')}</title>
      <path d={`M${reach - 2} -4l8 4-8 4z`} transform={`rotate(${(angle * 180) / Math.PI})`} />
      <rect x={-width / 2} y={-height / 2} width={width} height={height} rx="5" />
      <text y="3.5">{label}</text>
    </g>
  );
}
