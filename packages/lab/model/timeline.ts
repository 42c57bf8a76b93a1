/** The whole system at any position of a run, without running a machine again. */
import type { AnyMachineSnapshot, StateValue } from 'xstate';
import type { Fault, Id, JsonObject, Message, Step, Trace } from '../../core/index.js';
import { isCut as cuts, type Reaction } from '../../semantics/index.js';
import type { Status } from '../../sim/index.js';

/** One instance of the machine. A trace without its algorithm has no contexts and no timers. */
export interface Instance {
  state: StateValue;
  tags: readonly string[];
  context?: JsonObject;
  /** The context before its latest step. */
  previous?: JsonObject;
  timers: readonly string[];
  /** The index of its latest step, or -1. */
  step: number;
}

export interface ProcessState {
  id: Id;
  status: Status;
  leader?: Id | null;
  /** One for each section. None if the process has never started. */
  instances: readonly Instance[];
}

/** A message, with the indices of the steps that put it on its channel and take it off. */
export interface Flight {
  id: number;
  from: Id;
  to: Id;
  message: Message;
  section?: string;
  start: number;
  end?: number;
}

export type Partition = Extract<Fault, { kind: 'partition' }>;

export interface Moment {
  /** How many steps have been taken. */
  position: number;
  processes: ProcessState[];
  inFlight: Set<Flight>;
  partitions: readonly Partition[];
}

/** What the machines showed while the run was made. */
export interface Observations {
  /** By step. */
  reactions: (Reaction | undefined)[];
  /** By step: the ids of the timers that its section has running afterwards. */
  timers: string[][];
  /** For each process, a snapshot for each section of each start. */
  starts: Map<Id, AnyMachineSnapshot[]>;
}

const CHECKPOINT_STEPS = 128;

const copyOf = (moment: Moment): Moment => ({
  ...moment,
  processes: [...moment.processes],
  inFlight: new Set(moment.inFlight),
});

/** Keeps every so many moments, so that reaching any other takes a bounded number of steps. */
export class Timeline {
  readonly flights = new Map<number, Flight>();
  private readonly checkpoints: Moment[] = [];
  private readonly indexOf: Map<Id, number>;
  /** The instances that each recovery begins with, by step. */
  private readonly recoveries = new Map<number, Instance[]>();

  constructor(
    private readonly trace: Trace,
    private readonly observations?: Observations,
  ) {
    const { nodes } = trace.scenario;
    this.indexOf = new Map(nodes.map((id, index) => [id, index]));
    const starts = new Map([...(observations?.starts ?? [])].map(([id, all]) => [id, [...all]]));
    const processes = nodes.map((id): ProcessState => {
      const initial = trace.initial.find(({ node }) => node === id);
      if (!initial) return { id, status: 'crashed', instances: [] };
      return started(id, this.instancesOf(initial, -1, starts.get(id)));
    });
    const moment: Moment = { position: 0, processes, inFlight: new Set(), partitions: [] };
    this.checkpoints.push(copyOf(moment));
    trace.steps.forEach((step, index) => {
      if (step.kind === 'recover' || step.kind === 'restart') {
        this.recoveries.set(index, this.instancesOf(step, index, starts.get(step.node)));
      }
      this.noteFlights(step, index);
      this.advance(moment);
      // A checkpoint costs as much as its messages, so crowded runs have fewer.
      const distance = moment.position - this.checkpoints.at(-1)!.position;
      if (distance >= Math.max(CHECKPOINT_STEPS, moment.inFlight.size)) {
        this.checkpoints.push(copyOf(moment));
      }
    });
  }

  at(position: number): Moment {
    const moment = copyOf(this.checkpoints.findLast((each) => each.position <= position)!);
    while (moment.position < position) this.advance(moment);
    return moment;
  }

  /** The index of the instance that a step concerns. */
  sectionOf(step: Step): number {
    const section = 'section' in step ? step.section : undefined;
    return Math.max(0, this.trace.scenario.sections.indexOf(section!));
  }

  private instancesOf(
    { state = {}, tags = [] }: { state?: StateValue; tags?: string[] },
    step: number,
    snapshots: AnyMachineSnapshot[] | undefined,
  ): Instance[] {
    const length = Math.max(1, this.trace.scenario.sections.length);
    return Array.from({ length }, () => {
      return { state, tags, context: snapshots?.shift()?.context, timers: [], step };
    });
  }

  private noteFlights(step: Step, start: number): void {
    const { flights } = this;
    if (step.sent && 'node' in step) {
      const section = 'section' in step ? step.section : undefined;
      for (const sent of step.sent)
        flights.set(sent.id, { ...sent, from: step.node, section, start });
    }
    if (step.kind === 'duplicate' && step.copy !== undefined) {
      const { copy: id, from, to, message, section } = step;
      flights.set(id, { id, from, to, message, section, start });
    }
    for (const flight of this.endedBy(step)) flight.end = start;
  }

  /** The messages that a step delivers or loses. */
  endedBy(step: Step): Flight[] {
    const ids = [...(step.kind === 'deliver' ? [step.id] : []), ...(step.lost ?? [])];
    return ids.flatMap((id) => this.flights.get(id) ?? []);
  }

  private advance(moment: Moment): void {
    const index = moment.position++;
    const step = this.trace.steps[index];
    for (const { id } of step.sent ?? []) moment.inFlight.add(this.flights.get(id)!);
    if (step.copy !== undefined) moment.inFlight.add(this.flights.get(step.copy)!);
    for (const flight of this.endedBy(step)) moment.inFlight.delete(flight);
    if (step.kind === 'partition') moment.partitions = [...moment.partitions, step];
    if (step.kind === 'heal') moment.partitions = [];
    if (!('node' in step)) return;
    const place = this.indexOf.get(step.node)!;
    moment.processes[place] = this.after(moment.processes[place], step, index);
  }

  private after(process: ProcessState, step: Step, index: number): ProcessState {
    if (step.kind === 'crash') return { ...process, status: 'crashed' };
    if (step.kind === 'pause') return { ...process, status: 'paused' };
    if (step.kind === 'resume') return { ...process, status: 'up' };
    const recovered = this.recoveries.get(index);
    if (recovered) return started(process.id, recovered);
    const section = this.sectionOf(step);
    const before = process.instances[section];
    if (!before) return process;
    const reaction = this.observations?.reactions[index];
    const instance: Instance = {
      state: step.state ?? before.state,
      tags: step.tags ?? before.tags,
      context: reaction?.snapshot.context,
      previous: before.context,
      timers: this.observations?.timers[index] ?? [],
      step: index,
    };
    return {
      ...process,
      leader: step.leader === undefined ? process.leader : step.leader,
      instances: process.instances.with(section, instance),
    };
  }
}

function started(id: Id, instances: Instance[]): ProcessState {
  const leader = instances[0].context?.leader as Id | null | undefined;
  return { id, status: 'up', leader, instances };
}

export const isCut = (partitions: readonly Partition[], from: Id, to: Id): boolean =>
  cuts(
    partitions.map(({ nodes, oneWay }) => ({ side: new Set(nodes), oneWay })),
    from,
    to,
  );
