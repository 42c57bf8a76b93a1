/** The text beside a process. With less room it keeps the notes, and in the end only the badge. */
import type { ReactNode } from 'react';
import { truncate } from '../../render/text.js';
import type { Appearance } from './appearance.js';
import type { NodePosition } from './geometry.js';

export interface LabelProps {
  position: NodePosition;
  radius: number;
  /** How many lines of text fit beside it. */
  room: number;
  appearance: Appearance;
  /** Its name, such as `acceptor 2`, where the processes have roles. */
  role?: string;
}

const LINE = 14;
const CELL = 19;
const CELL_OUTLINE = 'h11q3 0 3 3v9q0 3-3 3h-11q-3 0-3-3v-9q0-3 3-3';
/** A label shrinks to fit, and is then cut short. `letter` is a letter's width, in ems. */
const FONT = { first: 12.5, rest: 11.5, least: 10, letter: 0.57 };
const CELLS_MAX = 6;
const BADGE_LETTERS = 5;

interface Cell {
  text: string | number;
  className: string;
}

/** The head of a queue, or the end of a log. */
function cellsOf({ queue, log, overwrittenFrom = Infinity }: Appearance, most: number): Cell[] {
  const cells =
    log.length > 0
      ? log.map(({ text, committed }, at) => ({
          text,
          className: `${committed ? 'committed' : 'entry'} ${at >= overwrittenFrom ? 'overwritten' : ''}`,
        }))
      : queue.map((text) => ({ text, className: 'queued' }));
  if (cells.length <= most) return cells;
  const more = { text: `+${cells.length - most + 1}`, className: 'more' };
  return log.length > 0 ? [more, ...cells.slice(1 - most)] : [...cells.slice(0, most - 1), more];
}

/** The rim already tells the state, so a note goes before it where there is only one line. */
function linesOf({ appearance, room, role, position }: LabelProps): string[] {
  const { state, notes, badge } = appearance;
  const lettersMax = Math.floor(position.reach / FONT.letter / FONT.least);
  const [note, ...others] = notes;
  const first = note?.length > lettersMax && badge !== undefined ? badge : note;
  // A state such as "promised 3" carries the badge, and so is the last thing to give up.
  const isStateAFact = badge !== undefined && state.endsWith(` ${badge}`);
  const facts = [
    isStateAFact && (state.length > lettersMax ? badge : state),
    first,
    ...others,
  ].filter(Boolean);
  const hasRoomForState =
    !isStateAFact && room > Math.min(facts.length, 1) + Number(role !== undefined);
  const hasRoomForRole = room > 1 || facts.length === 0;
  const lines = [hasRoomForRole && role, hasRoomForState && state, ...facts];
  return lines.flatMap((line) => (line ? truncate(line, lettersMax) : [])).slice(0, room);
}

/** It stands outside the circle, and is turned along the radius where neighbours are close. */
function Badge({
  position: { angle = Math.PI / 2 },
  radius,
  appearance: { badge },
}: LabelProps): ReactNode {
  if (badge === undefined) return null;
  const text = truncate(badge, BADGE_LETTERS);
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  const half = (text.length * FONT.least * FONT.letter) / 2;
  const isTurned = radius < 9 && text.length > 1;
  const distance = radius + 4 + (isTurned ? half : Math.abs(cos) * half + Math.abs(sin) * 6);
  const degrees = isTurned ? (angle * 180) / Math.PI + (cos < 0 ? 180 : 0) : 0;
  return (
    <g
      className="label"
      transform={`translate(${distance * cos} ${distance * sin}) rotate(${degrees})`}
    >
      <text className="badge" y="3.5" fontSize={FONT.least}>
        {text}
      </text>
    </g>
  );
}

export function ProcessLabel(props: LabelProps): ReactNode {
  const { position, radius, room, appearance } = props;
  if (room === 0) return <Badge {...props} />;
  const { side, lean, reach, depth = Infinity } = position;
  const lines = linesOf(props);
  const cells = cellsOf(
    appearance,
    Math.max(2, Math.min(CELLS_MAX, Math.floor((reach + 4) / CELL))),
  );
  const height = lines.length * LINE + (cells.length > 0 ? 18 : 0);
  const gap =
    radius + (appearance.marks.includes('leader') && side === 'above' ? 15 : room > 1 ? 10 : 6);
  const across = gap * (1 - 0.2 * lean ** 2) + 2;
  const leaning = lean * Math.abs(lean) * (radius + 4) + lean * 6 - height / 2;
  const level = Math.max(2 - position.y, Math.min(leaning, depth - height - 2));
  const x = { left: -across, right: across, above: 0, below: 0 }[side];
  const y = { left: level, right: level, above: -gap - height, below: gap }[side];
  const left = -cells.length * CELL * { left: 1, right: 0, above: 0.5, below: 0.5 }[side];
  return (
    <g className={`label ${side}`} transform={`translate(${x} ${y})`}>
      {lines.map((text, line) => (
        <text
          key={line}
          className={line === 0 ? 'state' : 'note'}
          y={line * LINE + 11}
          fontSize={Math.min(
            line === 0 && room > 1 ? FONT.first : FONT.rest,
            reach / FONT.letter / text.length,
          )}
        >
          {text}
        </text>
      ))}
      {cells.map(({ text, className }, place) => (
        <g
          key={place}
          className={`cell ${className}`}
          transform={`translate(${left + place * CELL} ${lines.length * LINE + 2})`}
        >
          <path d={`M3 0${CELL_OUTLINE}`} />
          <text x="8.5" y="11">
            {text}
          </text>
        </g>
      ))}
    </g>
  );
}
