/** The moves that are sure to happen: those of the processes, and the failure detector's reports. */
import { detectionOf, mayReport, type Detection } from '../../semantics/index.js';
import { ARRIVED, DELIVERY_WORDS } from '../model/inboxes.js';
import type { MoveBuilder } from './move-builder.js';
import type { ProcessModel } from '../local/process-model.js';
import type { InternedProcessState } from '../model/interned-state.js';
import { KIND } from '../model/successors.js';
import type { StateTables } from '../model/tables.js';
import { CHANNEL_LENGTH } from '../question.js';
import { DETAIL, KIND_OF } from '../local/transitions.js';

export function addProcessMoves(
  tables: StateTables,
  builder: MoveBuilder,
  state: Int32Array,
): void {
  for (const model of tables.processes) {
    const local = tables.stateOf(state, model.index);
    addOwnMoves(tables, builder, model, local);
    if (local.canReceive) addDeliveries(tables, builder, model, state);
    else if (local.status === 'paused' && builder.clocks)
      addArrivals(tables, builder, model, state);
  }
}

function addOwnMoves(
  { transitions }: StateTables,
  builder: MoveBuilder,
  model: ProcessModel,
  local: InternedProcessState,
): void {
  const { index } = model;
  const { clocks } = builder;
  for (const transition of model.ownMoves(local)) {
    builder.begin(transitions.get(transition, KIND_OF), index, transitions.get(transition, DETAIL));
    // A timer that is due at the very moment of a resumption is overdue.
    if (local.status === 'paused')
      local.clocks.forEach((_, nth) => builder.timing!.notDue.push(clocks!.timer(index, nth)));
    builder.follow(index, transition);
    builder.end();
  }
  const waits = local.status === 'up' && local.draws.length > 0;
  for (let nth = 0; nth < local.clocks.length && !waits; nth++) {
    if (!clocks!.canBeDue(clocks!.timer(index, nth))) continue;
    // As with `setTimeout`, a plain machine's timers of one length fire in the order of arming.
    const { delay } = local.clocks[nth].timer;
    if (model.program.outside && local.clocks.findIndex(({ timer }) => timer.delay === delay) < nth)
      continue;
    const paused = local.status === 'paused';
    builder.begin(paused ? KIND.expire : KIND.timeout, index, nth);
    builder.timing!.due.push(clocks!.timer(index, nth));
    // Timers that fall due together become overdue in the order of their arming.
    for (let earlier = 0; paused && earlier < nth; earlier++)
      builder.timing!.notDue.push(clocks!.timer(index, earlier));
    builder.follow(index, paused ? model.expire(local, nth) : model.fire(local, nth));
    builder.end();
  }
}

/** Begins a move that concerns the next message of a channel, unless it is too early for that. */
export function beginMessageMove(
  { options }: StateTables,
  builder: MoveBuilder,
  kind: number,
  process: number,
  position: number,
  envelope: number,
): boolean {
  const clock = options.punctual ? builder.clocks!.message(process, position) : undefined;
  if (clock !== undefined && !builder.clocks!.canBeDue(clock)) return false;
  builder.begin(kind, process, envelope);
  if (clock !== undefined) builder.timing!.due.push(clock);
  return true;
}

function addDeliveries(
  tables: StateTables,
  builder: MoveBuilder,
  model: ProcessModel,
  state: Int32Array,
): void {
  const { index } = model;
  const deliveries = model.inboxes.deliveriesOf(tables.slots.inbox(state[index]));
  for (let at = 0; at < deliveries.length; at += DELIVERY_WORDS) {
    const [position, envelope] = [deliveries[at], deliveries[at + 1]];
    if (!beginMessageMove(tables, builder, KIND.deliver, index, position, envelope)) continue;
    if (builder.timing) builder.timing.delivered = builder.clocks!.message(index, position) ?? 0;
    builder.takeMessage(index, position, deliveries[at + 2]);
    builder.follow(index, model.deliver(tables.stateOf(state, index), envelope));
    builder.end();
  }
}

/** Time can only go on once the messages that are due have reached the paused process. */
function addArrivals(
  tables: StateTables,
  builder: MoveBuilder,
  { index, inboxes }: ProcessModel,
  state: Int32Array,
): void {
  let channel = -1;
  tables.inboxOf(state, index).forEach((message, position) => {
    const envelope = inboxes.envelopeOf(message);
    if (message & ARRIVED || envelope.channel === channel) return;
    channel = envelope.channel;
    if (!beginMessageMove(tables, builder, KIND.arrive, index, position, envelope.id)) return;
    builder.markArrived(index, position);
    builder.end();
  });
}

/** Whether the failure detector has something to tell a process, now or after some deliveries. */
export function awaitsReport(
  tables: StateTables,
  state: Int32Array,
  { index, program }: ProcessModel,
): boolean {
  if (!program.hearsDetector) return false;
  const local = tables.stateOf(state, index);
  return tables.processes.some(({ index: subject, id }) =>
    detectionOf(local, id, tables.isUnreachable(state, subject, index)),
  );
}

/**
 * What the failure detector can tell a process next, and about whom. It may be slow, but it is never
 * wrong.
 */
export function detectionsAt(
  tables: StateTables,
  state: Int32Array,
  { index, inboxes, program }: ProcessModel,
): [type: Detection, subject: number][] {
  const detections: ReturnType<typeof detectionsAt> = [];
  if (!program.hearsDetector) return detections;
  const local = tables.stateOf(state, index);
  for (const { index: subject, id } of tables.processes) {
    const type = detectionOf(local, id, tables.isUnreachable(state, subject, index));
    if (type && mayReport(type, inboxes.hasFrom(tables.slots.inbox(state[index]), subject)))
      detections.push([type, subject]);
  }
  return detections;
}

export function addDetections(
  tables: StateTables,
  builder: MoveBuilder,
  state: Int32Array,
  model: ProcessModel,
): void {
  const local = tables.stateOf(state, model.index);
  if (!local.canReceive) return;
  for (const [type, subject] of detectionsAt(tables, state, model)) {
    builder.begin(KIND[type], model.index, subject);
    builder.follow(model.index, model.undergo(local, { type, id: tables.setup.members[subject] }));
    builder.end();
  }
}

/** Endless requests, outside events, and what callbacks send. Like faults, they may come at any time or never. */
export function addOptionalMoves(
  tables: StateTables,
  builder: MoveBuilder,
  state: Int32Array,
): void {
  const { forever } = tables.setup.scenario;
  const lengthMax = tables.options.bounds[CHANNEL_LENGTH] ?? Infinity;
  for (const model of tables.processes) {
    const local = tables.stateOf(state, model.index);
    if (!local.hasChildren && !model.program.outside && !forever) continue;
    const transitions = model.optionalMoves(local);
    for (let nth = 0; nth < transitions.length; nth++) {
      builder.begin(KIND.outside, model.index, nth);
      builder.follow(model.index, transitions[nth]);
      if (forever && hasLongChannel(tables, builder.next, lengthMax)) {
        tables.capped.add(CHANNEL_LENGTH);
        builder.abandon();
      } else builder.end();
    }
  }
}

/** Answers can pile up as well as requests, so any channel counts. */
function hasLongChannel(tables: StateTables, state: Int32Array, lengthMax: number): boolean {
  return tables.processes.some(({ index, inboxes }) => {
    const inbox = tables.inboxOf(state, index);
    if (inbox.length <= lengthMax) return false;
    const senders = inbox.map((message) => inboxes.envelopeOf(message).from).sort((a, b) => a - b);
    return senders.some((sender, at) => sender === senders[at + lengthMax]);
  });
}
