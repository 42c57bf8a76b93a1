import type { AnyStateMachine } from 'xstate';
import type { Id, Message, Operation, ProcessInput, ProcessView } from '../../core/index.js';
import {
  Process,
  viewOf,
  type Input,
  type Interpreter,
  type LocalState,
  type ProcessDriver,
  type Program,
  type Reaction,
  type TimerChanges,
} from '../../semantics/index.js';
import type { Pending, PendingHostEvent, PendingOperation, PendingTimer } from './pending.js';

/** Carries out the effects of every node's steps. */
export interface NodeListener {
  interpret(machine: AnyStateMachine, input: ProcessInput): Interpreter;
  started(node: Node, section: number, reaction: Reaction, timers: TimerChanges | undefined): void;
  stepped(
    node: Node,
    input: Input,
    reaction: Reaction,
    timers: TimerChanges | undefined,
    before: LocalState,
  ): void;
}

/** One process of a run, with the events that are scheduled for it. */
export class Node implements ProcessDriver {
  readonly process: Process;
  /** By section. */
  readonly interpreters: Interpreter[] = [];
  /** In the order of arming. */
  timers: PendingTimer[] = [];
  draws: PendingHostEvent[] = [];
  /** The next outcome of each child that stands in for a real effect. */
  answers: PendingHostEvent[] = [];
  ready: PendingHostEvent | undefined;
  operation: PendingOperation | undefined;
  /** The failure detector's next report on each other process. */
  detections: Map<number, PendingHostEvent> | undefined;
  /** What fell due during a pause. */
  parked: Pending[] = [];
  clockRate = 1;
  /** The seed has ended its endless requests. */
  hasStoppedAsking = false;
  /** The number of its last move, and the first `tieBreak` that a message of that move can have. */
  lastMove = -1;
  lastMoveFrom = 0;

  constructor(
    readonly index: number,
    readonly id: Id,
    readonly role: string | undefined,
    program: Program,
    operations: readonly Operation[],
    private readonly listener: NodeListener,
  ) {
    this.process = new Process(program, this, operations);
  }

  start(section: number, machine: AnyStateMachine, input: ProcessInput): Reaction {
    return (this.interpreters[section] = this.listener.interpret(machine, input)).start();
  }

  react(section: number, local: LocalState, event: Message): Reaction {
    return this.interpreters[section].react(local, event);
  }

  started(section: number, reaction: Reaction, timers: TimerChanges | undefined): void {
    this.listener.started(this, section, reaction, timers);
  }

  stepped(
    input: Input,
    reaction: Reaction,
    timers: TimerChanges | undefined,
    before: LocalState,
  ): void {
    this.listener.stepped(this, input, reaction, timers, before);
  }

  /** Nothing, if it has never started. */
  view(section: number): ProcessView | undefined {
    const { process } = this;
    if (process.locals.length === 0) return undefined;
    return viewOf(this, process.program, process, process.local(section));
  }

  /** Crashes the process, and cancels everything that was to happen here but for messages. */
  crash(): void {
    const hostEvents = [...this.draws, ...this.answers, ...(this.detections?.values() ?? [])];
    for (const item of [...this.timers, ...hostEvents, this.ready, this.operation]) {
      if (item) item.removed = true;
    }
    this.process.crash();
    this.timers = [];
    this.draws = [];
    this.answers = [];
    this.parked = [];
    this.ready = this.operation = this.detections = undefined;
  }
}
