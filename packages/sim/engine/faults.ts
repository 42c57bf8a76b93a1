import { processName, type Fault, type Step } from '../../core/index.js';
import type { Engine } from './engine.js';
import type { Node, Status } from './node.js';
import type { Envelope, Notice } from './pending.js';

/** What a process must be for a fault to strike it. */
const STRIKES: Record<Extract<Fault, { node: unknown }>['kind'], readonly Status[]> = {
  crash: ['up', 'paused'],
  recover: ['crashed'],
  restart: ['up', 'paused'],
  pause: ['up'],
  resume: ['paused'],
};

/** Why a fault cannot happen now, if it cannot. */
export function obstacleTo(engine: Engine, fault: Fault): string | undefined {
  if (fault.kind === 'heal') return engine.router.partitioned ? undefined : 'there is no partition';
  const ids = fault.kind === 'partition' ? fault.nodes : [fault.node];
  const stranger = ids.find((id) => !engine.setup.indexOf.has(id));
  if (stranger !== undefined) return `there is no process ${processName(stranger)}`;
  if (fault.kind === 'partition') return undefined;
  const { status } = engine.node(fault.node);
  return STRIKES[fault.kind].includes(status)
    ? undefined
    : `${processName(fault.node)} is ${status}`;
}

export function strike(engine: Engine, fault: Fault): void {
  const step: Step = { ...fault, time: engine.now };
  engine.steps++;
  if (fault.kind === 'partition') {
    const side = fault.nodes.map((id) => engine.node(id).index);
    const { router } = engine;
    router.partition(side, fault.oneWay ?? false);
    const severed = router.inFlight().filter(({ from, node }) => router.isCut(from, node));
    lose(engine, step, severed);
    engine.publish(step);
  } else if (fault.kind === 'heal') {
    engine.router.heal();
    engine.publish(step);
  } else {
    strikeProcess(engine, engine.node(fault.node), step);
  }
  if (engine.setup.hearsDetector) updateDetector(engine, fault);
}

function strikeProcess(engine: Engine, node: Node, step: Step): void {
  const { kind } = step;
  if (kind === 'crash' || kind === 'restart') {
    node.halt();
    lose(engine, step, engine.router.inFlightTo(node.index));
    engine.noteStatus(node);
  }
  if (kind === 'recover' || kind === 'restart') {
    const { startedAt = engine.now } = engine.setup.scenario.inputs[node.id] ?? {};
    engine.boot(node, { restarted: true, startedAt });
    const { state, tags } = node.instances[0].latest;
    engine.publish({ ...step, state, tags });
    engine.greet(node);
    return;
  }
  if (kind === 'pause') node.status = 'paused';
  if (kind === 'resume') node.status = 'up';
  engine.publish(step);
  if (kind === 'resume') wake(engine, node);
  engine.noteStatus(node);
}

/** Overdue timers fire before anything else, as a lease must end before it is used. */
function wake(engine: Engine, node: Node): void {
  for (const item of node.parked.splice(0)) engine.agenda.add(item);
  for (const alarm of node.alarms.filter(({ time }) => time <= engine.now)) {
    if (!alarm.closed) engine.perform(alarm, true);
  }
}

export function strikeMessage(engine: Engine, kind: 'loss' | 'duplicate', victim: Envelope): void {
  const { members, sections } = engine.setup;
  const { id, send } = victim;
  const from = members[victim.from];
  const step: Step = { kind, id, from, to: send.to, message: send.message, time: engine.now };
  if (sections[victim.section] !== undefined) step.section = sections[victim.section];
  if (kind === 'loss') {
    lose(engine, step, [victim]);
  } else {
    const copy = engine.router.duplicate(victim);
    engine.agenda.add(copy);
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
 * The failure detector. It is accurate, and slow: its word comes after the longest delay and
 * behind the last message of the process that fell silent. A shorter outage goes unnoticed.
 */
function updateDetector(engine: Engine, fault: Fault): void {
  const subjects = 'node' in fault ? [engine.node(fault.node)] : engine.nodes;
  const soonest = engine.now + engine.setup.scenario.delay.max;
  for (const node of engine.nodes) {
    if (node.status === 'crashed') continue;
    const detections = (node.detections ??= new Map());
    for (const subject of subjects) {
      const silent = engine.isSilent(subject, node);
      const pending = detections.get(subject.index);
      if (pending && (pending.event.type === 'suspect') === silent) continue;
      if (pending) pending.closed = true;
      detections.delete(subject.index);
      // One who came back only briefly may have been heard from, so it is suspected anew.
      if (silent !== node.suspects!.has(subject.index) || (silent && pending)) {
        const last = engine.router.channel(subject.index, node.index).map(({ time }) => time);
        const notice: Notice = {
          kind: 'host',
          time: last.reduce((a, b) => Math.max(a, b), soonest),
          rank: engine.nextRank(),
          closed: false,
          node: node.index,
          section: 0,
          event: { type: silent ? 'suspect' : 'trust', id: subject.id },
          subject: subject.index,
        };
        detections.set(subject.index, notice);
        engine.agenda.add(notice);
      }
    }
  }
}
