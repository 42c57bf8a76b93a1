import type { AnyStateMachine } from 'xstate';
import type { Message, ObservedEvent, ProcessInput, Setup } from '../../core/index.js';
import { requestOf } from '../../semantics/ambient/reactions.js';
import {
  Host,
  Process,
  programsOf,
  RESTART,
  specificationOf,
  type ArmedTimer,
  type Input,
  type LocalState,
  type Monitors,
  type ProcessDriver,
  type ProcessState,
  type Reaction,
  type TimerChanges,
} from '../../semantics/index.js';
import type { TransitionCache } from '../cache/transition-cache.js';
import { inFlight, type Inboxes } from '../model/inboxes.js';

/** An event that the monitors of one section hear. */
export type Observation = readonly [section: number, event: ObservedEvent];

function empty(list: unknown[]): void {
  while (list.length > 0) list.pop();
}

/** Runs one move of one process on cached reactions, and records its effects. */
export class StepRecorder implements ProcessDriver {
  /** Pairs: a receiver's index, and the message. */
  readonly sends: number[] = [];
  readonly observations: Observation[] = [];
  /** The timers that this move has armed, in order. */
  readonly armed: ArmedTimer[] = [];
  /** A machine has started or has taken a step. */
  steps = false;
  /** By section: the first event that this move has given it. */
  readonly events: (Message | undefined)[] = [];
  readonly monitors: Monitors;
  private readonly process: Process;
  private readonly hosts: Host[];
  private readonly id: number;

  constructor(
    private readonly setup: Setup,
    private readonly index: number,
    private readonly cache: TransitionCache,
    private readonly inboxes: readonly Inboxes[],
  ) {
    const program = programsOf(setup)[index];
    const input = setup.inputOf(index);
    this.id = input.id;
    this.monitors = specificationOf(setup).monitors;
    this.process = new Process(program, this, setup.operations[index]);
    this.hosts = setup.sections.map(
      (_, section) => new Host(program.partOf(section).machine, input, program),
    );
  }

  /** The process in the given state, ready for one move. */
  begin(state: ProcessState): Process {
    // Setting a length calls into the runtime, and frees memory that the next move needs again.
    empty(this.sends);
    empty(this.observations);
    empty(this.armed);
    empty(this.events);
    this.steps = false;
    this.process.restore(state);
    return this.process;
  }

  start(_section: number, machine: AnyStateMachine, input: ProcessInput): Reaction {
    return this.cache.start(new Host(machine, input, this.process.program));
  }

  react(section: number, local: LocalState, event: Message): Reaction {
    return this.cache.react(this.hosts[section], this.cache.internLocal(this.id, local), event);
  }

  started(section: number, reaction: Reaction, timers: TimerChanges | undefined): void {
    this.events[section] ??= RESTART;
    this.record(section, undefined, reaction, timers);
  }

  stepped(input: Input, reaction: Reaction, timers: TimerChanges | undefined): void {
    const { section, event } = input;
    for (const world of this.setup.worldsOf(section)) this.events[world] ??= event;
    this.record(section, requestOf(input, reaction), reaction, timers);
  }

  observe(section: number, events: readonly ObservedEvent[]): void {
    for (const event of events) this.observations.push([section, event]);
  }

  private record(
    section: number,
    request: Message | undefined,
    reaction: Reaction,
    timers: TimerChanges | undefined,
  ): void {
    const { setup, monitors } = this;
    this.steps = true;
    if (timers) this.armed.push(...timers.armed);
    for (const send of reaction.sends) {
      const receiver = setup.indexOf.get(send.to)!;
      this.sends.push(
        receiver,
        inFlight(this.inboxes[receiver].envelope(this.index, section, send)),
      );
    }
    if (monitors.isEmpty) return;
    const events = monitors.ofStep(this.id, request, reaction.outputs);
    for (const world of setup.worldsOf(section)) this.observe(world, events);
  }
}
