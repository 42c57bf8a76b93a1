/** Looks ahead from one state of a plain machine, without regard to the lengths of its timers. */
import type { AnyMachineSnapshot, AnyStateNode } from 'xstate';
import {
  CHILD_EVENT,
  sameState,
  valueKey,
  type Message,
  type ProcessInput,
} from '../../core/index.js';
import type { Child } from '../actors/child.js';
import { allReactions } from '../ambient/reactions.js';
import { Host } from '../host/host.js';
import { NONE, type LocalState, type Reaction } from '../host/reaction.js';
import { eventsIn, outcomesIn } from '../process/choices.js';
import type { Program } from '../process/program.js';
import { afterCommands, afterFiring, NO_TIMERS, type TimerSet } from '../process/timers.js';

/** Something that is wrong in a state. */
export interface Finding {
  readonly state: AnyStateNode;
  readonly message: string;
  /** For a stale input: the success of the promise, after which nothing starts it again. */
  readonly answer?: Message;
}

const hosts = new WeakMap<Program, Host>();

function hostOf(program: Program): Host {
  const input = { id: 1, members: [1] } as unknown as ProcessInput;
  if (!hosts.has(program)) hosts.set(program, new Host(program.machine, input, program));
  return hosts.get(program)!;
}

/** The ways in which a stand-in may succeed. */
export const successesOf = ({ outcomes = NONE }: Child): Message[] =>
  outcomes.filter(({ type }) => type === CHILD_EVENT.done);

export class Moment {
  constructor(
    readonly program: Program,
    readonly local: LocalState,
    readonly timers: TimerSet = NO_TIMERS,
    /** The children that the step to here has started. */
    readonly started: readonly Child[] = NONE,
  ) {}

  get snapshot(): AnyMachineSnapshot {
    return this.local.snapshot;
  }

  get isActive(): boolean {
    return this.snapshot.status === 'active' && !this.local.suspended;
  }

  get running(): Child[] {
    return this.local.children?.filter(({ running }) => running) ?? [];
  }

  /** The stand-ins for promises that have yet to settle. */
  get pending(): Child[] {
    const { observables } = this.program.leftOut;
    return this.running.filter(
      (child) => !observables.has(child.name) && successesOf(child).length > 0,
    );
  }

  /** The moments to which an event may lead. There are several if the step reads the clock or draws. */
  allAfter(event: Message): Moment[] {
    return allReactions(hostOf(this.program), this.local, event).map((reaction) =>
      this.with(reaction, this.timers),
    );
  }

  /** The first of them. */
  after(event: Message, timers = this.timers): Moment {
    const host = hostOf(this.program);
    let reaction = host.react(this.local, event);
    while (reaction.suspended)
      reaction = host.react(reaction, { type: 'drawn', name: reaction.suspended.name, value: 0 });
    return this.with(reaction, timers);
  }

  private with(reaction: Reaction, timers: TimerSet): Moment {
    const started = reaction.children?.filter(({ address }) => reaction.started.includes(address));
    return new Moment(this.program, reaction, afterCommands(timers, 0, reaction.timers), started);
  }

  /** The next moment if the application does nothing: a promise succeeds, or else the shortest timer fires. */
  unattended(): Moment | undefined {
    if (!this.isActive) return undefined;
    const [child] = this.pending;
    if (child) return this.after(successesOf(child)[0]);
    const [timer] = this.timers.armed.toSorted((a, b) => a.delay - b.delay);
    return timer && this.after(timer.event, afterFiring(this.timers, timer));
  }

  /** Whether no event, timer or actor can change anything more. */
  get isFrozen(): boolean {
    if (this.timers.armed.length > 0 || this.pending.length > 0) return false;
    const keyOf = ({ snapshot, running }: Moment): string =>
      valueKey(
        [snapshot, ...running.map((child) => child.snapshot)].map(({ status, value, context }) => [
          status,
          value,
          context,
        ]),
      );
    const isSame = (next: Moment): boolean =>
      sameState(next.snapshot.value, this.snapshot.value) &&
      next.timers.armed.length + next.started.length === 0 &&
      keyOf(next) === keyOf(this);
    const events = [...eventsIn(this.program, this.local), ...outcomesIn(this.local)];
    return events.every((event) => this.allAfter(event).every(isSame));
  }
}
