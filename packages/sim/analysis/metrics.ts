import type { Id, Step } from '../../core/index.js';

/** One visit to the critical section. `exitedAt` is null if the holder is inside, or crashed there. */
export interface Entry {
  node: Id;
  section?: string;
  requestedAt: number;
  enteredAt: number;
  exitedAt: number | null;
}

export interface Summary {
  min: number;
  mean: number;
  max: number;
}

/** A measure is null where the run has nothing to measure. Times are virtual. */
export interface Metrics {
  /** Messages to oneself and a duplicate's copy are not counted. `lost` ones are. */
  messages: { total: number; byType: Record<string, number>; lost: number };
  /** In the order of entry. */
  entries: Entry[];
  messagesPerEntry: number | null;
  /** From a request to its entry. */
  entryDelay: Summary | null;
  /** From an exit to the next entry, when that process was already waiting. */
  synchronizationDelay: Summary | null;
  /** From a request to its exit. */
  responseTime: Summary | null;
  /** Fairness: how many later requests each request saw enter before it. */
  overtaking: Summary | null;
  /** The last change of anyone's leader: its time, and the messages sent before it. */
  agreement: { time: number; messages: number } | null;
}

class Tally {
  private count = 0;
  private sum = 0;
  private min = Infinity;
  private max = -Infinity;

  add(value: number): void {
    this.count++;
    this.sum += value;
    this.min = Math.min(this.min, value);
    this.max = Math.max(this.max, value);
  }

  summary(): Summary | null {
    const { count, sum, min, max } = this;
    return count > 0 ? { min, mean: sum / count, max } : null;
  }
}

interface Section {
  /** In the order of request. */
  waiting: Map<Id, { requestedAt: number; overtaken: number }>;
  inside: Map<Id, Entry>;
  lastExit?: number;
}

/** Works out the metrics step by step, so a run need not keep its trace. */
export class Meter {
  private readonly byType = new Map<string, number>();
  private readonly entries: Entry[] = [];
  private readonly sections = new Map<string | undefined, Section>();
  private readonly entryDelay = new Tally();
  private readonly synchronizationDelay = new Tally();
  private readonly responseTime = new Tally();
  private readonly overtaking = new Tally();
  private agreement: Metrics['agreement'] = null;
  private total = 0;
  private lost = 0;

  stepped(step: Step): void {
    if (step.leader !== undefined) this.agreement = { time: step.time, messages: this.total };
    if (step.lost) this.lost += step.lost.length;
    if (step.sent) {
      this.total += step.sent.length;
      for (const { message } of step.sent) {
        this.byType.set(message.type, (this.byType.get(message.type) ?? 0) + 1);
      }
    }
    if (step.kind === 'crash' || step.kind === 'restart') {
      for (const { waiting, inside } of this.sections.values()) {
        waiting.delete(step.node);
        inside.delete(step.node);
      }
    } else if (step.tags && 'node' in step) {
      this.move(step.node, 'section' in step ? step.section : undefined, step.tags, step.time);
    }
  }

  metrics(): Metrics {
    const { total, lost, entries } = this;
    return {
      messages: { total, byType: Object.fromEntries(this.byType), lost },
      entries: entries.map((entry) => ({ ...entry })),
      messagesPerEntry: entries.length > 0 ? total / entries.length : null,
      entryDelay: this.entryDelay.summary(),
      synchronizationDelay: this.synchronizationDelay.summary(),
      responseTime: this.responseTime.summary(),
      overtaking: this.overtaking.summary(),
      agreement: this.agreement,
    };
  }

  private move(node: Id, name: string | undefined, tags: string[], time: number): void {
    let section = this.sections.get(name);
    if (!section) this.sections.set(name, (section = { waiting: new Map(), inside: new Map() }));
    const visit = section.inside.get(node);
    if (tags.includes('held')) {
      if (!visit) this.enter(section, node, name, time);
    } else if (visit) {
      section.lastExit = visit.exitedAt = time;
      section.inside.delete(node);
      this.responseTime.add(time - visit.requestedAt);
    }
    if (!tags.includes('wanting')) section.waiting.delete(node);
    else if (!section.waiting.has(node))
      section.waiting.set(node, { requestedAt: time, overtaken: 0 });
  }

  private enter(section: Section, node: Id, name: string | undefined, time: number): void {
    const request = section.waiting.get(node);
    const requestedAt = request?.requestedAt ?? time;
    for (const earlier of section.waiting.values()) {
      if (earlier.requestedAt >= requestedAt) break;
      earlier.overtaken++;
    }
    const entry: Entry = { node, requestedAt, enteredAt: time, exitedAt: null };
    if (name !== undefined) entry.section = name;
    this.entries.push(entry);
    section.inside.set(node, entry);
    this.entryDelay.add(time - requestedAt);
    this.overtaking.add(request?.overtaken ?? 0);
    const { lastExit } = section;
    if (lastExit !== undefined && requestedAt < lastExit) {
      this.synchronizationDelay.add(time - lastExit);
    }
  }
}

/** The metrics of a trace's steps, or of its first few. */
export function measure(steps: Iterable<Step>): Metrics {
  const meter = new Meter();
  for (const step of steps) meter.stepped(step);
  return meter.metrics();
}
