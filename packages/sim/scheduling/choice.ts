import {
  canonicalJson,
  handles,
  QuorateError,
  type Fault,
  type Move,
  type MovePattern,
  type ProcessMove,
} from '../../core/index.js';
import type { Engine } from '../engine/engine.js';
import { obstacleTo } from '../engine/faults.js';
import { isFault, isMessageFault, matches, moveName } from './patterns.js';
import type { Pending } from '../engine/pending.js';
import type { Run } from './scheduler.js';

/** A move that cannot happen at this point of the run. */
export class MoveNotEnabledError extends QuorateError {
  override readonly name = 'MoveNotEnabledError';
}

const ALTERNATIVES_MAX = 8;

function isPossible(engine: Engine, item: Pending): boolean {
  const node = engine.nodes[item.node];
  if (item.closed || node.status !== 'up') return false;
  if (node.draws.length > 0) return item === node.draws[0];
  if (item.kind === 'deliver') return !node.ready && engine.router.isNext(item);
  if (item.kind !== 'host' || item.subject === undefined) return true;
  const overtakes = engine.router.channel(item.subject, item.node).length > 0;
  return !node.ready && !(item.event.type === 'suspect' && overtakes);
}

/** What can happen next, in the order in which the seed would have it. */
export function possibleItems(engine: Engine): Pending[] {
  return engine.agenda
    .list()
    .filter((item): item is Pending => item.kind !== 'fault' && isPossible(engine, item));
}

/**
 * When a chosen item happens. The clock does not pass anything else that is due, so the item is
 * brought forward. Only the application, which has no deadlines, is kept waiting for a timer.
 */
function timeOf(run: Run, item: Pending): number {
  const { engine } = run;
  const first =
    item.kind === 'timeout'
      ? engine.agenda.list().find((other) => other.kind !== 'application')
      : run.next();
  return Math.max(engine.now, Math.min(item.time, first?.time ?? Infinity));
}

/** The move as a caller sees it before choosing it: a timer is `early` only if it would be. */
export function offer(run: Run, item: Pending): ProcessMove {
  const move = run.engine.moveOf(item);
  if (move.kind === 'timeout' && timeOf(run, item) >= item.time) delete move.early;
  return move;
}

function candidates(engine: Engine, move: Exclude<Move, Fault> | MovePattern): Pending[] {
  const id = 'to' in move ? move.to : move.node;
  if (id === undefined) return possibleItems(engine);
  if (!engine.setup.indexOf.has(id)) return [];
  const node = engine.node(id);
  if (move.kind === 'timeout') return node.alarms.toSorted((a, b) => a.time - b.time);
  if (move.kind === 'application') return node.errand ? [node.errand] : [];
  if (move.kind === 'host') {
    return [
      ...node.draws,
      ...(node.ready ? [node.ready] : []),
      ...(node.detections?.values() ?? []),
    ];
  }
  const from = 'from' in move ? engine.setup.indexOf.get(move.from!) : undefined;
  const { router } = engine;
  return from === undefined ? router.inFlightTo(node.index) : [...router.channel(from, node.index)];
}

function isMeant(wanted: Exclude<Move, Fault> | MovePattern, actual: ProcessMove): boolean {
  if ('id' in wanted) return actual.kind === 'deliver' && actual.id === wanted.id;
  if ('timer' in wanted) {
    return 'timer' in actual && actual.timer === wanted.timer && actual.section === wanted.section;
  }
  if (!('event' in wanted)) return matches(wanted, actual);
  const ignored = wanted.event.type === 'drawn' ? { value: undefined } : {};
  return (
    'event' in actual &&
    (wanted.section ?? actual.section) === actual.section &&
    canonicalJson({ ...actual.event, ...ignored }) ===
      canonicalJson({ ...wanted.event, ...ignored })
  );
}

function pendingFor(engine: Engine, move: Exclude<Move, Fault> | MovePattern): Pending | undefined {
  return candidates(engine, move).find(
    (candidate) =>
      (isMessageFault(move) || isPossible(engine, candidate)) &&
      isMeant(move, engine.moveOf(candidate)),
  );
}

function find(engine: Engine, move: Exclude<Move, Fault> | MovePattern): Pending | undefined {
  const item = pendingFor(engine, move);
  if (item?.kind !== 'host' || item.below === undefined) return item ?? improvised(engine, move);
  const value = 'event' in move ? move.event.value : (move as MovePattern).value;
  if (value === undefined) return item;
  if (!Number.isInteger(value) || Number(value) < 0 || Number(value) >= item.below)
    return undefined;
  return Object.assign(item, { event: { ...item.event, value } });
}

/** An application event that the script does not have next, such as a click in the lab. */
function improvised(engine: Engine, move: Move | MovePattern): Pending | undefined {
  const { setup } = engine;
  if (move.kind !== 'application' || !setup.indexOf.has(move.node!)) return undefined;
  const event = 'event' in move ? move.event : { type: move.type ?? '' };
  const section = move.section === undefined ? 0 : setup.sections.indexOf(move.section);
  const node = engine.node(move.node!);
  const known = handles(setup.algorithm.machine, event.type) || event.type === 'cancel';
  if (!known || section < 0 || node.status !== 'up' || node.draws.length > 0) return undefined;
  const job = { event, section, at: 0, after: 0 };
  return setup.turnOf(job, node.tags()) === 'go' ? engine.improvise(node, job) : undefined;
}

/** Whether a move of the seed's kind could be made now. Application events must be the script's. */
export function canTake({ engine }: Run, move: MovePattern | Fault): boolean {
  if (isFault(move)) return obstacleTo(engine, move) === undefined;
  return pendingFor(engine, move) !== undefined;
}

/** Makes the given move, at the given time or as soon as it can be made. */
export function take(run: Run, move: Move | MovePattern, time?: number): void {
  const { engine } = run;
  if (isFault(move)) {
    const obstacle = obstacleTo(engine, move);
    if (obstacle) throw new MoveNotEnabledError(`"${moveName(move)}" cannot happen: ${obstacle}.`);
    engine.now = Math.max(engine.now, time ?? 0);
    run.strike(bare(move));
    return;
  }
  const item = find(engine, move);
  if (!item) {
    const names = possibleItems(engine).map((other) => moveName(engine.moveOf(other)));
    const listed = names.slice(0, ALTERNATIVES_MAX).join('; ') || 'nothing';
    const more = names.length > ALTERNATIVES_MAX ? '; …' : '.';
    throw new MoveNotEnabledError(
      `"${moveName(move)}" cannot happen now. Possible: ${listed}${more}`,
    );
  }
  const struck = item.kind === 'deliver' && move.kind !== 'deliver';
  engine.now = Math.max(engine.now, time ?? (struck ? 0 : timeOf(run, item)));
  if (struck) run.strikeMessage(move.kind === 'loss' ? 'loss' : 'duplicate', item);
  else run.perform(item);
}

/** The fault alone, when it comes as a step of a trace. */
function bare(fault: Fault): Fault {
  if (fault.kind === 'heal') return { kind: 'heal' };
  if (fault.kind !== 'partition') return { kind: fault.kind, node: fault.node };
  return { kind: 'partition', nodes: fault.nodes, ...(fault.oneWay && { oneWay: true }) };
}
