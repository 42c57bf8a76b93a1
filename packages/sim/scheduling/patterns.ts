import {
  processName,
  timerName,
  type Fault,
  type Move,
  type MovePattern,
  type ProcessMove,
} from '../../core/index.js';

export const isFault = (move: Move | MovePattern): move is Fault =>
  ['crash', 'recover', 'restart', 'pause', 'resume', 'partition', 'heal'].includes(move.kind);

export const isMessageFault = ({ kind }: Move | MovePattern): boolean =>
  kind === 'loss' || kind === 'duplicate';

/** The pattern that says all there is to say about a move, its message's id and payload aside. */
export function patternOf(move: Exclude<Move, Fault>): MovePattern {
  const { kind, section } = move;
  if (move.kind === 'timeout')
    return { kind, section, node: move.node, type: timerName(move.timer) };
  if ('message' in move) {
    const node = move.kind === 'deliver' ? move.node : move.to;
    return { kind, section, node, from: move.from, type: move.message.type };
  }
  const { type, id, value } = move.event;
  const about = move.kind === 'host' ? { from: id as number, value: value as number } : {};
  return { kind, section, node: move.node, type, ...about };
}

/** A pattern for a loss or a duplicate matches the delivery that it would strike. */
export function matches(pattern: MovePattern, move: ProcessMove): boolean {
  const actual = patternOf(move);
  return (
    (isMessageFault(pattern) ? 'deliver' : pattern.kind) === actual.kind &&
    (pattern.node ?? actual.node) === actual.node &&
    (pattern.from ?? actual.from) === actual.from &&
    (pattern.section ?? actual.section) === actual.section &&
    (pattern.type ?? actual.type)?.toLowerCase() === actual.type?.toLowerCase()
  );
}

/** A short name for a move or a pattern, such as `deliver REQUEST P1 → P2` or `P2 acquire`. */
export function moveName(move: Move | MovePattern): string {
  if (isFault(move)) {
    const ids = move.kind === 'partition' ? move.nodes : move.kind === 'heal' ? [] : [move.node];
    return `${move.kind} ${ids.map(processName).join(', ')}`.trim();
  }
  const isMove = 'event' in move || 'message' in move || 'timer' in move;
  const { kind, node, from, type, section, value } = isMove ? patternOf(move) : move;
  const [at, other] = [node, from].map((id) => (id === undefined ? undefined : processName(id)));
  const words =
    kind === 'application' || kind === 'host'
      ? [at, type ?? kind, other, value]
      : kind === 'timeout'
        ? [at, 'timeout', type]
        : [kind, type, other, (other ?? at) && '→', at];
  return [...words, section && `in ${section}`].filter((word) => word !== undefined).join(' ');
}
