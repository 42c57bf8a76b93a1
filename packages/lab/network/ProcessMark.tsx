import { memo, type ReactNode } from 'react';
import { processName, type Id } from '../../core/index.js';
import { truncate } from '../../render/text.js';
import { pressable } from '../ui/controls.js';
import type { Appearance } from './appearance.js';
import type { NodePosition } from './geometry.js';

interface Props {
  id: Id;
  seat: NodePosition;
  radius: number;
  /** How many lines of text fit beside it. */
  room: number;
  appearance: Appearance;
  /** Any of `focus`, `acting`, `voter`, `culprit` and `picked`. */
  roles: string;
  onPick(id: Id): void;
}

const LINE = 14;
const CELL = 19;
const CELL_OUTLINE = 'h11q3 0 3 3v9q0 3-3 3h-11q-3 0-3-3v-9q0-3 3-3';
/** A label shrinks to fit, and is then cut short. `letter` is a letter's width, in ems. */
const FONT = { state: 12.5, note: 11.5, least: 9, letter: 0.59 };
const QUEUED_MAX = 4;

function Label({ seat: { side, lean, reach }, radius, room, appearance }: Props): ReactNode {
  const { lines, notes, queue } = appearance;
  const texts = [...lines.slice(0, Math.max(1, room - notes.length)), ...notes].slice(0, room);
  const height = texts.length * LINE + (queue.length > 0 ? 18 : 0);
  const gap =
    radius + (appearance.tone === 'coordinator' && side === 'above' ? 15 : room > 1 ? 10 : 8);
  const across = gap * (1 - 0.2 * lean ** 2) + 2;
  const level = lean * Math.abs(lean) * (radius + 4) + lean * 6 - height / 2;
  const x = { left: -across, right: across, above: 0, below: 0 }[side];
  const y = { left: level, right: level, above: -gap - height, below: gap }[side];
  const most = Math.max(2, Math.min(QUEUED_MAX, Math.floor((reach + 4) / CELL)));
  const cells =
    queue.length > most ? [...queue.slice(0, most - 1), `+${queue.length - most + 1}`] : queue;
  const left = -cells.length * CELL * { left: 1, right: 0, above: 0.5, below: 0.5 }[side];
  return (
    <g className={`label ${side}`} transform={`translate(${x} ${y})`}>
      {texts.map((text, line) => {
        const shown = truncate(text, Math.floor(reach / FONT.letter / FONT.least));
        const fontSize = Math.min(
          line === 0 ? FONT.state : FONT.note,
          reach / FONT.letter / shown.length,
        );
        return (
          <text
            key={line}
            className={line === 0 ? 'state' : 'note'}
            y={line * LINE + 11}
            fontSize={fontSize}
          >
            {shown}
          </text>
        );
      })}
      {cells.length > 0 && (
        <g className="queued" transform={`translate(${left} ${texts.length * LINE + 2})`}>
          <path d={cells.map((_, place) => `M${place * CELL + 3} 0${CELL_OUTLINE}`).join('')} />
          <text y="11">
            {cells.map((cell, place) => (
              <tspan key={place} x={(place + 0.5) * CELL - 1}>
                {cell}
              </tspan>
            ))}
          </text>
        </g>
      )}
    </g>
  );
}

export const Coin = (): ReactNode => (
  <g className="coin">
    <circle r="9" />
    <path d="m0-5.5 1.6 3.5 3.8.4-2.8 2.6.8 3.7L0 2.8l-3.4 1.9.8-3.7-2.8-2.6 3.8-.4z" />
  </g>
);

function Mark(props: Props): ReactNode {
  const { id, seat, radius, room, appearance, roles, onPick } = props;
  const { tone, lines, notes, hasToken, hasTimer, queue } = appearance;
  const corner = radius * 0.74;
  const facts = [...lines, ...notes];
  if (hasToken) facts.push('has the token');
  if (queue.length > 0) facts.push(`queue ${queue.map(processName).join(' ')}`);
  const summary = `${processName(id)}: ${facts.join(', ')}`;
  return (
    <g
      className={`process ${tone} ${roles}`}
      transform={`translate(${seat.x} ${seat.y})`}
      data-node={id}
      {...pressable(summary, () => onPick(id))}
    >
      <title>{summary}</title>
      <circle className="halo" r={radius + (room > 1 ? 6 : 4)} />
      <circle className="body" r={radius} />
      {tone === 'held' && <circle className="inner" r={Math.max(2, radius - 4)} />}
      {tone === 'crashed' && (
        <path
          className="strike"
          d={`M${-corner} ${-corner}L${corner} ${corner}M${corner} ${-corner}L${-corner} ${corner}`}
        />
      )}
      {tone === 'coordinator' && (
        <path
          className="crown"
          transform={`translate(0 ${-radius - 1})`}
          d="m-9 0-2-12 6 5 5-8 5 8 6-5-2 12z"
        />
      )}
      <text
        className="name"
        y={radius * 0.23}
        fontSize={Math.max(7, radius * (id > 9 ? 0.62 : 0.68))}
      >
        {radius > 12 ? processName(id) : id}
      </text>
      {hasToken && (
        <g transform={`translate(${corner} ${-corner})`}>
          <Coin />
        </g>
      )}
      {hasTimer && room > 0 && (
        <g className="timer" transform={`translate(${-corner} ${corner})`}>
          <circle r="6.5" />
          <path d="M0-3.5V0l2.5 1.5" />
        </g>
      )}
      {room > 0 && <Label {...props} />}
    </g>
  );
}

/** A step changes one process, and the others are left as they are. */
export const ProcessMark = memo(
  Mark,
  (a, b) => a.onPick === b.onPick && JSON.stringify(a) === JSON.stringify(b),
);
