import { CHILD_EVENT, type Message } from '../../core/index.js';
import { type Actor, type Scheduler } from '../../core/xstate/index.js';
import type { Timer, TimerCommand } from '../host/reaction.js';
import { replaceActors } from './references.js';
import type { ActorTree } from './tree.js';

const GONE = '#gone';

/** XState's scheduler, for one step. It records commands, and addresses them when the step ends. */
export class RecordingScheduler implements Scheduler {
  readonly ends = new Map<TimerCommand, { source: Actor; target: Actor }>();

  constructor(
    private readonly tree: ActorTree,
    private readonly timerOf: (event: Message, delay: number, id: string | undefined) => Timer,
    private readonly record: (command: TimerCommand) => void,
    private readonly relay: (source: Actor, target: Actor, event: Message) => void,
  ) {}

  schedule(source: Actor, target: Actor, event: Message, delay: number, id?: string): void {
    if (this.tree.has(target)) this.add(this.timerOf(event, delay, id), source, target);
    else this.relay(source, target, event);
  }

  cancel(source: Actor, id: string): void {
    this.add({ cancel: id }, source, source);
  }

  /** `addressed` cancels the timers of every child that has ended. */
  cancelAll(): void {}

  /**
   * The step's commands with addresses in place of actors. `ended` has the former address of each
   * child that has ended. A new child may have that address now, so their timers are settled first.
   */
  addressed(
    commands: readonly TimerCommand[],
    ended: ReadonlyMap<unknown, string>,
  ): TimerCommand[] {
    const isOfEnded = (command: TimerCommand): boolean => ended.has(this.ends.get(command)?.source);
    const address = (command: TimerCommand): TimerCommand[] => this.address(command, ended);
    return [
      ...commands.filter(isOfEnded).flatMap(address),
      ...Array.from(ended.values(), (stopped) => ({ stopped })),
      ...commands.filter((command) => !isOfEnded(command)).flatMap(address),
    ];
  }

  private add(command: TimerCommand, source: Actor, target: Actor): void {
    this.ends.set(command, { source, target });
    this.record(command);
  }

  private address(command: TimerCommand, ended: ReadonlyMap<unknown, string>): TimerCommand[] {
    if ('stopped' in command) return [command];
    const { source, target } = this.ends.get(command) ?? {};
    const from = ended.get(source) ?? this.tree.addressOf(source);
    const to = ended.has(target) ? GONE : this.tree.addressOf(target);
    const prefix = from && `${from}/`;
    if ('cancel' in command) return [{ cancel: prefix + command.cancel }];
    const encoded = replaceActors(command.event, (actor) => actor.toJSON?.());
    const isDirect = to === '' && encoded === command.event;
    const event = isDirect ? encoded : { type: CHILD_EVENT.receive, actor: to, event: encoded };
    const timer = { ...command, id: prefix + command.id, event, actors: [from, to] };
    // A timer whose event nobody would get still takes its id from an older one.
    return to === GONE ? [timer, { stopped: GONE }] : [timer];
  }
}
