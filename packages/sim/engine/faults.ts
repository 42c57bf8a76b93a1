import { processName, type Fault, type Step } from '../../core/index.js';
import {
  detectionOf,
  FAULTS_BY_STATUS,
  startsProcess,
  stopsProcess,
} from '../../semantics/index.js';
import type { Engine } from './engine.js';
import type { Node } from './node.js';
import type { Envelope, PendingHostEvent } from './pending.js';

/** Why a fault cannot happen now, if it cannot. */
export function whyDisabled(engine: Engine, fault: Fault): string | undefined {
  if (fault.kind === 'heal')
    return engine.router.partitions.length > 0 ? undefined : 'there is no partition';
  const ids = fault.kind === 'partition' ? fault.nodes : [fault.node];
  const stranger = ids.find((id) => !engine.setup.indexOf.has(id));
  if (stranger !== undefined) return `there is no process ${processName(stranger)}`;
  if (fault.kind === 'partition') return undefined;
  const { status } = engine.node(fault.node).process;
  return FAULTS_BY_STATUS[status].includes(fault.kind)
    ? undefined
    : `${processName(fault.node)} is ${status}`;
}

export function applyFault(engine: Engine, fault: Fault): void {
  const { router } = engine;
  const step: Step = { ...fault, time: engine.now };
  engine.steps++;
  engine.moves++;
  if (fault.kind === 'partition') {
    const side = new Set(fault.nodes.map((id) => engine.node(id).index));
    router.partitions.push({ side, oneWay: fault.oneWay });
    lose(
      engine,
      step,
      router.inFlight().filter((envelope) => engine.isLost(envelope)),
    );
    engine.publish(step);
  } else if (fault.kind === 'heal') {
    router.partitions.length = 0;
    engine.publish(step);
  } else {
    applyProcessFault(engine, engine.node(fault.node), step);
  }
  if (engine.setup.hearsDetector) scheduleDetections(engine, fault);
}

function applyProcessFault(engine: Engine, node: Node, step: Step): void {
  const { kind } = step;
  if (stopsProcess(kind)) crash(engine, node, step);
  if (startsProcess(kind)) return recover(engine, node, step);
  if (kind === 'pause') node.process.pause();
  engine.publish(step);
  if (kind === 'resume') resume(engine, node);
  engine.updateViews(node);
}

function crash(engine: Engine, node: Node, step: Step): void {
  const { properties, setup, router } = engine;
  node.crash();
  const interrupted = step.lost
    ? engine.recentMessages(node).filter(({ id }) => step.lost!.includes(id))
    : [];
  delete step.lost;
  lose(engine, step, [...router.inFlightTo(node.index), ...interrupted]);
  engine.updateViews(node);
  for (const section of setup.worlds)
    properties.observe(section, properties.monitors.ofCrash(node.id));
}

function recover(engine: Engine, node: Node, step: Step): void {
  const { startedAt = engine.now } = engine.setup.scenario.inputs[node.id] ?? {};
  const unreachable = engine.nodes.filter((other) => engine.isUnreachable(other, node));
  const outputs = engine.restart(
    node,
    unreachable.map(({ id }) => id),
    startedAt,
  );
  const { state, tags } = node.view(engine.setup.worlds[0])!;
  engine.publish({
    ...step,
    state,
    tags: [...tags].sort(),
    ...(outputs.length > 0 && { outputs }),
  });
  engine.finishStart(node);
}

function resume(engine: Engine, node: Node): void {
  for (const item of node.parked.splice(0)) engine.queue.add(item);
  const overdue = node.timers.filter(({ time, removed }) => !removed && time <= engine.now);
  for (const item of overdue.sort((a, b) => a.time - b.time)) {
    item.removed = true;
    node.process.expire(item.timer);
  }
  node.process.resume();
}

export function applyMessageFault(
  engine: Engine,
  kind: 'loss' | 'duplicate',
  victim: Envelope,
): void {
  const { members, sections } = engine.setup;
  const { id, message } = victim;
  const step: Step = {
    kind,
    id,
    from: members[victim.from],
    to: members[victim.node],
    message,
    time: engine.now,
  };
  if (sections[victim.section] !== undefined) step.section = sections[victim.section];
  if (kind === 'loss') {
    lose(engine, step, [victim]);
  } else {
    const copy = engine.router.duplicate(victim);
    engine.queue.add(copy);
    step.copy = copy.id;
  }
  engine.steps++;
  engine.publish(step);
}

function lose(engine: Engine, step: Step, envelopes: readonly Envelope[]): void {
  for (const envelope of envelopes) engine.router.remove(envelope);
  if (envelopes.length > 0) step.lost = envelopes.map(({ id }) => id).sort((a, b) => a - b);
}

/**
 * The failure detector's report comes one longest delay after the fault, and behind the last message
 * of the process that it concerns. So a shorter outage goes unnoticed.
 */
function scheduleDetections(engine: Engine, fault: Fault): void {
  const subjects = 'node' in fault ? [engine.node(fault.node)] : engine.nodes;
  const soonest = engine.now + engine.setup.scenario.delay.max;
  for (const node of engine.nodes) {
    const { process } = node;
    if (process.status === 'crashed' || !process.program.hearsDetector) continue;
    const detections = (node.detections ??= new Map());
    for (const subject of subjects) {
      const unreachable = engine.isUnreachable(subject, node);
      if (!unreachable) process.noteReachable(subject.id);
      const type = detectionOf(process, subject.id, unreachable);
      const pending = detections.get(subject.index);
      if (pending?.event.type === type) continue;
      if (pending) pending.removed = true;
      detections.delete(subject.index);
      if (!type) continue;
      const arrivals = engine.router.channel(subject.index, node.index).map(({ time }) => time);
      const item: PendingHostEvent = {
        kind: 'host',
        time: arrivals.reduce(
          (a, b) => Math.max(a, b),
          engine.skew?.aftermath(engine.now, soonest) ?? soonest,
        ),
        tieBreak: engine.nextTieBreak(),
        removed: false,
        node: node.index,
        section: 0,
        event: { type, id: subject.id },
        subject: subject.index,
      };
      detections.set(subject.index, item);
      engine.queue.add(item);
    }
  }
}
