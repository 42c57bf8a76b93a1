import { createMachine, type AnyMachineSnapshot, type AnyStateMachine } from 'xstate';
import {
  canonicalJson,
  familyOf,
  timerName,
  type Id,
  type JsonObject,
  type Message,
  type ProcessInput,
} from '../../core/index.js';
import { durablePart, Host, type LocalState, type Reaction } from '../../semantics/index.js';
import type { Settings } from '../settings.js';
import type { Timer, Timers } from './timers.js';

/** A lock's name, or `undefined` for the part of the chart that all locks share. */
export type Section = string | undefined;

interface RuntimePorts {
  timers: Timers;
  send(to: Id, section: Section, message: Message): void;
  store(value: JsonObject): void;
  /** Asks for a call of `wakeSome` in the next turn. */
  requestTurn(): void;
  /** An instance has started, which has no event, or has taken a step. */
  stepped(section: Section, event: Message | undefined, reaction: Reaction): void;
}

interface Instance {
  readonly section: Section;
  readonly host: Host;
  local: LocalState;
  readonly alarms: Map<string, Timer>;
}

/** No chart has a transition for it, so it only lets eventless transitions see the new context. */
const WAKE: Message = { type: 'wake' };
/** So that waking thousands of names leaves the event loop time for heartbeats. */
const WAKES_PER_TURN = 32;

/** The same chart with only some of its parallel regions. */
function regionsOf(machine: AnyStateMachine, keep: (region: string) => boolean): AnyStateMachine {
  const regions = Object.entries(machine.config.states ?? {}).filter(([name]) => keep(name));
  const config = { ...machine.config, states: Object.fromEntries(regions) };
  return createMachine(config, machine.implementations);
}

/**
 * The running instances of one node's chart: one for an election, and one per name for a mutex.
 *
 * A chart with `perName` hosting is both. Its regions talk through their common context, so it is
 * run as one instance of the shared regions and one per name of the rest, over one such context.
 */
export class Instances {
  private readonly shared: Instance | undefined;
  private readonly sections = new Map<string, Instance>();
  /** How every name begins, if the chart has names. */
  private readonly fresh: { host: Host; start: Reaction; idle: string } | undefined;
  /** Names that have yet to see a change in the shared context. */
  private readonly staleSections = new Set<string>();
  /** What has taken a step since the last `closeIdle`. */
  private readonly moved = new Set<Instance>();
  private readonly suspected = new Set<Id>();
  /** The latest context of any instance but those of an ordinary mutex. */
  context: JsonObject = {};

  constructor(
    private readonly settings: Settings,
    input: ProcessInput,
    private readonly ports: RuntimePorts,
  ) {
    const { algorithm, hosting } = settings;
    const { machine } = algorithm;
    const isMutex = familyOf(algorithm).name === 'mutex';
    const named = hosting?.perName?.regions;
    const hostOf = (perName: boolean): Host =>
      new Host(named ? regionsOf(machine, (r) => named.includes(r) === perName) : machine, input);
    if (isMutex) {
      const host = hostOf(true);
      const start = host.start();
      this.fresh = { host, start, idle: this.ownState(start.snapshot) };
    }
    if (named || !isMutex) {
      const host = hostOf(false);
      const start = host.start();
      this.shared = { section: undefined, host, local: start, alarms: new Map() };
      this.context = start.snapshot.context;
      this.carryOut(this.shared, undefined, start);
    }
  }

  get sharedSnapshot(): AnyMachineSnapshot | undefined {
    return this.shared?.local.snapshot;
  }

  /** Undefined for a name that has been idle for a while. */
  snapshotOf(name: string): AnyMachineSnapshot | undefined {
    return this.sections.get(name)?.local.snapshot;
  }

  /** The names that are in use, or were until lately. */
  names(): Iterable<string> {
    return this.sections.keys();
  }

  /** The host of the shared part or of the names, if the chart has that part. */
  hostOf(section: Section): Host | undefined {
    return (section === undefined ? this.shared : this.fresh)?.host;
  }

  dispatch(section: Section, event: Message): void {
    if (section === undefined) return this.step(this.shared!, event);
    this.wake(section);
    this.step(this.open(section), event);
  }

  /** Brings a name up to date with the shared context, if it is not. */
  wake(name: string): void {
    const instance = this.staleSections.delete(name) && this.sections.get(name);
    if (instance) this.step(instance, WAKE);
  }

  wakeSome(): void {
    let woken = 0;
    for (const name of this.staleSections) {
      if (woken++ === WAKES_PER_TURN) return this.ports.requestTurn();
      this.wake(name);
    }
  }

  /** Tells every instance, and those that start later, what the failure detector has found. */
  detect(type: 'suspect' | 'trust', id: Id): void {
    if (this.suspected.has(id) === (type === 'suspect')) return;
    this.suspected[type === 'suspect' ? 'add' : 'delete'](id);
    if (this.shared?.host.handles(type)) this.step(this.shared, { type, id });
    if (!this.fresh?.host.handles(type)) return;
    for (const instance of [...this.sections.values()]) this.step(instance, { type, id });
  }

  /** A chart with leases sits out the promises of its last life, which has turned out to go on. */
  restartStartupWait(extra: number): void {
    if (!this.settings.hosting) return;
    for (const alarm of this.shared!.alarms.values()) this.ports.timers.extend(alarm, extra);
  }

  open(name: string): Instance {
    const known = this.sections.get(name);
    if (known) return known;
    const { host, start } = this.fresh!;
    const instance = { section: name, host, local: start, alarms: new Map() };
    this.sections.set(name, instance);
    this.carryOut(instance, undefined, start);
    if (host.handles('ready')) this.step(instance, { type: 'ready' });
    if (host.handles('suspect')) {
      for (const id of this.suspected) this.step(instance, { type: 'suspect', id });
    }
    return instance;
  }

  /** Forgets the names that are just as they would be if they began again. */
  closeIdle(): void {
    for (const { section, host, local, alarms } of this.moved) {
      if (section === undefined || alarms.size > 0 || host.handles('ready')) continue;
      if (this.ownState(local.snapshot) === this.fresh!.idle) this.sections.delete(section);
    }
    this.moved.clear();
  }

  private ownState({ value, context }: AnyMachineSnapshot): string {
    const keys = this.settings.hosting?.perName?.keys;
    return keys
      ? JSON.stringify([value, keys.map((key) => context[key])])
      : canonicalJson([value, context]);
  }

  private step(instance: Instance, event: Message): void {
    const before = this.context;
    const reaction = instance.host.react(this.withSharedContext(instance), event);
    instance.local = { snapshot: reaction.snapshot, releaseOnGrant: reaction.releaseOnGrant };
    if (this.shared) this.context = reaction.snapshot.context;
    const differs = (key: string): boolean => this.context[key] !== before[key];
    const { algorithm, hosting } = this.settings;
    if (algorithm.durable?.some(differs)) {
      this.ports.store(durablePart(algorithm.durable, this.context)!);
    }
    this.carryOut(instance, event, reaction);
    if (instance === this.shared && hosting?.perName?.watched.some(differs)) {
      for (const name of this.sections.keys()) this.staleSections.add(name);
      this.wakeSome();
    }
  }

  private withSharedContext({ section, local }: Instance): LocalState {
    const { snapshot, releaseOnGrant } = local;
    if (!this.shared || snapshot.context === this.context) return local;
    const context: Record<string, unknown> = { ...this.context };
    if (section !== undefined) {
      for (const key of this.settings.hosting!.perName!.keys) context[key] = snapshot.context[key];
    }
    return { snapshot: { ...snapshot, context }, releaseOnGrant };
  }

  private carryOut(instance: Instance, event: Message | undefined, reaction: Reaction): void {
    const { ports } = this;
    const { timers } = ports;
    const { section, alarms } = instance;
    this.moved.add(instance);
    for (const id of reaction.cancelled) {
      timers.cancel(alarms.get(id));
      alarms.delete(id);
    }
    for (const { id, delay, event: timeout } of reaction.armed) {
      const isDeadline = this.settings.hosting?.deadlines.includes(timerName(id));
      const ring = (): void => {
        alarms.delete(id);
        this.step(instance, timeout);
      };
      alarms.set(id, timers.arm(delay, isDeadline ? 'deadline' : 'wait', ring));
    }
    for (const { to, message } of reaction.sends) ports.send(to, section, message);
    ports.stepped(section, event, reaction);
    for (const { name, below } of reaction.draws) {
      this.step(instance, { type: 'drawn', name, value: Math.floor(Math.random() * below) });
    }
  }
}
