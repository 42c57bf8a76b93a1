import {
  Random,
  type Id,
  type Operation,
  type JsonObject,
  type Message,
  type ProcessInput,
  type ProcessMove,
  type ProcessView,
  type Setup,
  type Step,
  type World,
} from '../../core/index.js';
import { durablePart, type Observer, type Process, type Reaction } from '../../semantics/index.js';
import { Agenda } from './event-queue.js';
import { Judge } from './judge.js';
import { Node } from './node.js';
import type { Alarm, Errand, Mishap, Notice, Pending } from './pending.js';
import { Router } from './router.js';

export interface EngineOptions {
  seed: number;
  /** Starts one instance of the machine. */
  spawn(input: ProcessInput): Process;
  observers: readonly Observer[];
}

/** Separate random streams. The router has stream 0. */
export const STREAM = { draws: 1, inputs: 2, faults: 3 } as const;

const READY: Message = { type: 'ready' };
/** At equal times, a draw is answered before all else, and `ready` comes after all else. */
const RANK = { draw: -(2 ** 52), ready: 2 ** 52 } as const;

/** The processes, the router and the virtual clock. It carries out moves; `Run` chooses them. */
export class Engine {
  now = 0;
  steps = 0;
  readonly nodes: Node[];
  readonly router: Router;
  readonly agenda = new Agenda<Pending | Mishap>();
  readonly judge: Judge;
  /** By section and process, kept up to date so that a property need not look at each actor. */
  private readonly views: (ProcessView | undefined)[][];
  private readonly chance: Random;
  private lastRank = 0;

  constructor(
    readonly setup: Setup,
    private readonly options: EngineOptions,
  ) {
    this.nodes = setup.members.map((id, index) => new Node(index, id, setup.jobs[index]));
    this.router = new Router(setup.scenario, options.seed);
    this.views = setup.sections.map(() => this.nodes.map(() => undefined));
    this.judge = new Judge(setup, (section) => this.world(section));
    this.chance = new Random(options.seed, STREAM.draws);
  }

  /** Starts everyone who is not down. */
  begin(): void {
    const { down, drift } = this.setup.scenario;
    const random = new Random(this.options.seed, STREAM.inputs);
    const starting = this.nodes.filter((node) => !down.includes(node.id));
    for (const node of this.nodes) node.clockRate = 1 + drift * (2 * random.fraction() - 1);
    for (const node of starting) {
      const open = this.setup.algorithm.arbitrary ? this.setup.openInputs(node.index) : [];
      const drawn = open.map(([name, below]) => [name, random.below(below)]);
      this.boot(node, drawn.length > 0 ? Object.fromEntries(drawn) : undefined);
    }
    for (const node of starting) this.greet(node);
  }

  node(id: Id): Node {
    return this.nodes[this.setup.indexOf.get(id)!];
  }

  nextRank(): number {
    return ++this.lastRank;
  }

  /** Starts a process's machines afresh. */
  boot(node: Node, extra?: JsonObject): void {
    const { setup, options } = this;
    const input = extra ? { ...setup.inputOf(node.index), ...extra } : setup.inputOf(node.index);
    const previous = node.instances;
    node.status = 'up';
    node.instances = setup.sections.map((_, section) => {
      const context = previous[section]?.latest.snapshot.context;
      const stored = context && durablePart(setup.algorithm.durable, context);
      return options.spawn(stored ? { ...input, stored } : input);
    });
    node.instances.forEach(({ latest }, section) => {
      this.keepTimers(node, section, latest);
      for (const observer of options.observers) {
        observer.started?.(node.id, setup.sections[section], latest.snapshot);
      }
    });
    this.noteStatus(node);
  }

  /** Tells a process that has just started who is silent, and then lets it begin. */
  greet(node: Node): void {
    const { now: time, setup } = this;
    if (setup.hearsDetector) {
      node.suspects = new Set();
      for (const other of this.nodes) {
        if (!this.isSilent(other, node)) continue;
        node.suspects.add(other.index);
        this.tellAll(node, { type: 'suspect', id: other.id }, true);
      }
    }
    this.scheduleJob(node);
    if (!setup.hearsReady) return;
    const rank = RANK.ready + this.nextRank();
    const at = { time, rank, closed: false, node: node.index, section: 0 };
    this.agenda.add((node.ready = { kind: 'host', ...at, event: READY }));
  }

  /** Whether `listener` would miss the heartbeats of `speaker`. */
  isSilent(speaker: Node, listener: Node): boolean {
    if (speaker === listener) return false;
    return speaker.status !== 'up' || this.router.isCut(speaker.index, listener.index);
  }

  noteStatus(node: Node): void {
    for (let section = 0; section < this.setup.sections.length; section++) {
      this.note(node, section);
    }
  }

  /** The move that an item stands for. A timer that is not yet due would fire `early`. */
  moveOf(item: Pending): ProcessMove {
    const node = this.setup.members[item.node];
    let move: ProcessMove;
    if (item.kind === 'deliver') {
      const from = this.setup.members[item.from];
      move = { kind: 'deliver', node, id: item.id, from, message: item.send.message };
    } else if (item.kind === 'timeout') {
      move = { kind: 'timeout', node, timer: item.timer.id };
      if (item.time > this.now) move.early = true;
    } else {
      move = { kind: item.kind, node, event: item.kind === 'host' ? item.event : item.job.event };
    }
    const section = this.setup.sections[item.section];
    if (section !== undefined) move.section = section;
    return move;
  }

  /** Makes a pending item happen now. */
  perform(item: Pending, automatic = false): void {
    const node = this.nodes[item.node];
    const move = this.options.observers.length > 0 ? this.moveOf(item) : undefined;
    item.closed = true;
    if (item.kind === 'deliver') {
      this.router.remove(item);
      this.give(node, item.section, item.send.event, move, automatic);
    } else if (item.kind === 'timeout') {
      node.alarms.splice(node.alarms.indexOf(item), 1);
      this.give(node, item.section, item.timer.event, move, automatic);
    } else if (item.kind === 'application') {
      node.errand = undefined;
      node.finishJob();
      this.give(node, item.section, item.job.event, move, automatic);
      this.scheduleJob(node);
    } else if (item.below !== undefined) {
      node.draws.shift();
      this.give(node, item.section, item.event, move, automatic);
    } else {
      this.acknowledge(node, item);
      this.tellAll(node, item.event, automatic);
    }
  }

  /** Makes an application event that is not the script's next one into its next one. */
  improvise(node: Node, job: Operation): Errand {
    node.insertJobs([job, ...this.setup.finishOf(job)]);
    if (node.errand) node.errand.closed = true;
    return this.addErrand(node, job);
  }

  publish(step: Step, reaction?: Reaction): void {
    for (const observer of this.options.observers) observer.stepped?.(step, reaction);
  }

  world(section: number): World {
    const { members } = this.setup;
    const { router } = this;
    return {
      members,
      processes: this.views[section].filter((view) => view !== undefined),
      get messages() {
        return router
          .inFlight()
          .filter((envelope) => envelope.section === section)
          .map(({ from, send }) => ({ from: members[from], to: send.to, message: send.message }));
      },
    };
  }

  private note(node: Node, section: number): void {
    const view = (this.views[section][node.index] = node.view(section));
    this.judge.note(node.index, section, view);
  }

  private acknowledge(node: Node, { subject, event }: Notice): void {
    if (subject === undefined) {
      node.ready = undefined;
      return;
    }
    node.detections!.delete(subject);
    if (event.type === 'suspect') node.suspects!.add(subject);
    else node.suspects!.delete(subject);
  }

  private tellAll(node: Node, event: Message, automatic: boolean): void {
    this.setup.sections.forEach((name, section) => {
      const move: ProcessMove = { kind: 'host', node: node.id, event };
      if (name !== undefined) move.section = name;
      this.give(node, section, event, move, automatic || section > 0);
    });
  }

  private give(
    node: Node,
    section: number,
    event: Message,
    move: ProcessMove | undefined,
    automatic: boolean,
  ): void {
    const instance = node.instances[section];
    const before = instance.latest.snapshot;
    const reaction = instance.react(event);
    const step = move as Step | undefined;
    this.steps++;
    if (step) {
      step.time = this.now;
      if (automatic) step.automatic = true;
      if (reaction.state !== undefined) step.state = reaction.state;
      if (reaction.tags) step.tags = reaction.tags;
      const leader = reaction.snapshot.context.leader;
      if (leader !== before.context.leader) step.leader = leader ?? null;
    }
    this.route(node, section, reaction, step);
    this.keepTimers(node, section, reaction);
    for (const { name, below } of reaction.draws) this.answerDraw(node, section, name, below);
    if (reaction.tags) this.scheduleJob(node);
    this.note(node, section);
    if (step) this.publish(step, reaction);
  }

  private route(node: Node, section: number, { sends }: Reaction, step: Step | undefined): void {
    const { router } = this;
    for (const send of sends) {
      const to = this.setup.indexOf.get(send.to)!;
      const envelope = router.post(node.index, to, section, send, this.now, this.nextRank());
      if (step) (step.sent ??= []).push({ id: envelope.id, to: send.to, message: send.message });
      if (this.nodes[to].status !== 'crashed' && !router.isCut(node.index, to)) {
        this.agenda.add(envelope);
      } else {
        router.remove(envelope);
        if (step) (step.lost ??= []).push(envelope.id);
      }
    }
  }

  private keepTimers(node: Node, section: number, { cancelled, armed }: Reaction): void {
    for (const id of cancelled) {
      const index = node.alarms.findLastIndex((a) => a.timer.id === id && a.section === section);
      if (index >= 0) node.alarms.splice(index, 1)[0].closed = true;
    }
    for (const timer of armed) {
      // Thousandths keep a drifting clock's times short in a trace.
      const time = Math.round((this.now + timer.delay / node.clockRate) * 1000) / 1000;
      const at = { time, rank: this.nextRank(), closed: false, node: node.index, section };
      const alarm: Alarm = { kind: 'timeout', ...at, timer };
      node.alarms.push(alarm);
      this.agenda.add(alarm);
    }
  }

  private answerDraw(node: Node, section: number, name: string, below: number): void {
    const event = { type: 'drawn', name, value: this.chance.below(below) };
    const rank = RANK.draw + this.nextRank();
    // After a pause, what is overdue stands earlier than now, and must still wait for the answer.
    const time = Math.min(this.now, this.agenda.first()?.time ?? Infinity);
    const at = { time, rank, closed: false, node: node.index, section };
    const notice: Notice = { kind: 'host', ...at, event, below };
    node.draws.push(notice);
    this.agenda.add(notice);
  }

  /** Keeps the process's next job on the agenda exactly while it can be done. */
  private scheduleJob(node: Node): void {
    for (let job = node.job; job; job = node.job) {
      const turn = this.setup.turnOf(job, node.tags());
      if (turn === 'go') {
        if (!node.errand) this.addErrand(node, job);
        return;
      }
      if (node.errand) node.errand.closed = true;
      node.errand = undefined;
      if (turn === 'wait') return;
      node.finishJob();
    }
  }

  private addErrand(node: Node, job: Operation): Errand {
    const { jitter } = this.setup.scenario;
    const errand: Errand = {
      kind: 'application',
      time: Math.max(job.at, this.now + job.after) + (jitter && this.chance.below(jitter + 1)),
      rank: this.nextRank(),
      closed: false,
      node: node.index,
      section: job.section,
      job,
    };
    this.agenda.add((node.errand = errand));
    return errand;
  }
}
