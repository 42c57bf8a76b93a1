import {
  messageOf,
  QuorateError,
  type Id,
  type Json,
  type JsonObject,
  type Message,
} from '../../core/index.js';
import { inspection, type Inspection } from './inspection.js';
import { Instances, type Section } from './instances.js';
import { Mesh } from '../wire/mesh.js';
import { TICKS_PER_LEASE } from '../wire/ticks.js';
import { within } from '../deadline.js';
import { BadLinks } from './obstacles.js';
import { groupTime, hasEnoughAnswers, listeningTimeMs, needsEveryAnswer } from './startup.js';
import { isPacket, type Packet } from './packet.js';
import { quote, type Problem, type Report } from '../problems.js';
import type { Settings } from '../settings.js';
import { StorageWriter } from './storage.js';
import { Timers } from './timers.js';
import { NextTick } from '../next-tick.js';

const PATIENCE_MS_MIN = 500;
const STORAGE_STALLED = 'The storage has not finished a save, and this node waits until it has.';

const ignore = (): void => {};
const inertPorts = (): ConstructorParameters<typeof Instances>[2] => ({
  timers: new Timers(ignore),
  send: ignore,
  store: ignore,
  requestTurn: ignore,
  requestWaking: ignore,
  stepped: ignore,
});

interface RuntimeListener {
  /** The instance has taken steps. For `undefined`, a peer may have come or gone instead. */
  changed(section: Section): void;
  /** The turn that was asked for has come. */
  turn(): void;
  /** Another node, or this one, has called `post`. */
  posted?(from: string, value: Json): void;
  /** The node cannot go on. */
  failed(error: QuorateError): void;
}

/**
 * Runs a node's chart on real time and real links. Every event is handled in one order: overdue
 * timers fire, the chart takes its steps, the application hears of them, and only then, once any
 * storage has caught up, do messages leave.
 */
export class Runtime {
  readonly mesh: Mesh;
  readonly timers = new Timers(() => this.runToCompletion(undefined, 'now'));
  readonly turn = new NextTick(() =>
    this.runToCompletion(() => {
      this.instances.wakeSome();
      this.listener.turn();
    }, 'now'),
  );
  /** Until the chart starts, these stand still in their initial state. */
  instances!: Instances;
  /** While true, the application may neither lead nor hold a lock, whatever the chart says. */
  suspended = true;
  /** While true, frames are ignored, as a process that is paused ignores them. */
  frozen = false;
  private readonly writer: StorageWriter | undefined;
  private readonly inspection: Inspection | undefined;
  private readonly badLinks: BadLinks;
  private readonly changed = new Set<Section>();
  /** Steps that came up while another was under way. */
  private readonly workQueue: (() => void)[] = [];
  /** Present until the chart has started. `events` are those of the application meanwhile. */
  private startup:
    | { stored?: JsonObject; needsAll: boolean; listened: boolean; events: (() => void)[] }
    | undefined;
  private clock = 0;
  private clockFloor: number | undefined;
  private state: 'new' | 'idle' | 'busy' | 'stopped' = 'new';

  constructor(
    readonly settings: Settings,
    private readonly listener: RuntimeListener,
    readonly report: Report,
  ) {
    const { id, leaseMs, storage } = settings;
    const detect = (type: 'suspect' | 'trust' | 'stopped') => (peer: string) => {
      this.changed.add(undefined);
      if (!this.startup) this.workQueue.push(() => this.detect(type, peer));
    };
    this.mesh = new Mesh(
      settings,
      {
        packet: (from, packet) => this.workQueue.push(() => this.deliver(from, packet)),
        suspect: detect('suspect'),
        trust: detect('trust'),
        stopped: detect('stopped'),
        updated: (peer) => {
          if (peer) this.badLinks.update(peer);
          this.review();
        },
        firstEcho: (delayMs) =>
          this.timers.arm(listeningTimeMs(delayMs), 'wait', () => this.stopListening()),
        // The duplicate may still vote for up to a tick after the last frame that we see from it.
        duplicateSeenAtStartup: () =>
          this.startup ?? this.instances.restartStartupWait(leaseMs / TICKS_PER_LEASE),
        evicted: () => this.fail('duplicate-id', `another node has the id ${quote(id)}`),
      },
      report,
    );
    this.badLinks = new BadLinks(settings, this.mesh, report);
    this.inspection = inspection(settings, report);
    const refresh = (): void => this.runToCompletion(() => this.changed.add(undefined), 'now');
    const onStall = (): void => {
      report({ kind: 'storage', message: STORAGE_STALLED });
      refresh();
    };
    const onSaved = (error?: Error): void => (error ? this.fail('failure', error) : refresh());
    this.writer = storage && new StorageWriter(storage, this.patienceMs, onStall, onSaved);
  }

  get started(): boolean {
    return !this.startup;
  }

  /** How long a save or a disconnection may take before it counts as stuck. */
  private get patienceMs(): number {
    return Math.max(PATIENCE_MS_MIN, this.mesh.roundTripMaxMs);
  }

  async start(stored: JsonObject | undefined): Promise<void> {
    const { settings, mesh } = this;
    const input = { ...settings.input, stored };
    this.instances = new Instances(settings, input, inertPorts());
    this.startup = { stored, needsAll: needsEveryAnswer(settings), listened: false, events: [] };
    await mesh.endpoint.open(settings.transport, (frame, to) => this.receive(frame, to));
    this.state = 'idle';
    this.runToCompletion(() => {
      mesh.start();
      this.scheduleTick();
    }, 'now');
  }

  /** Why this node cannot be served though its peers are there, if it cannot. */
  obstacle(leader: string | undefined): string | undefined {
    if (this.writer?.stalled) return STORAGE_STALLED;
    return this.mesh.otherGroups.conflict ?? this.badLinks.obstacle(leader);
  }

  /**
   * Gives the chart an event of the application. Its messages leave in the next turn, so that a
   * release shares a frame with the next request. The leader's requests need no frame.
   */
  dispatch(section: Section, event: Message): void {
    if (this.startup) return void this.startup.events.push(() => this.dispatch(section, event));
    const leads = this.instances.context.leader === this.settings.input.id;
    this.runToCompletion(
      () => {
        if (section !== undefined) this.announce(section);
        this.instances.dispatch(section, event);
      },
      leads || this.frozen ? 'now' : 'later',
    );
  }

  /** Sends a value to the `posted` of a member, in order with the messages of the locks. */
  post(to: string, post: Json): void {
    const packet = JSON.stringify({ post });
    this.runToCompletion(() => {
      if (to !== this.settings.id) this.mesh.send(to, packet, false);
      else this.workQueue.push(() => this.deliver(to, JSON.parse(packet)));
    }, 'later');
  }

  /** Fires the overdue timers, so that what is read next of the node, or of this lock, is true. */
  readonly catchUp = (name?: string): void =>
    this.runToCompletion(name === undefined ? undefined : () => this.instances.wake(name), 'later');

  /** A number above all that this node has given out or heard of. */
  stamp(): number {
    this.clockFloor ??= groupTime(this.mesh) * 1000;
    return (this.clock = Math.max(this.clock, this.clockFloor) + 1);
  }

  /** Calls back outside the node's own work, once all that it has decided is stored. */
  defer(callback: () => void): void {
    void (this.writer?.pending ?? Promise.resolve()).then(callback);
  }

  /**
   * `released` tells the peers that no callback of this node still runs. Unless a save is under
   * way, the last frames are sent before this returns, which a page that is closing relies on.
   */
  async stop({ released = false } = {}): Promise<void> {
    this.state = 'stopped';
    this.timers.stop();
    this.turn.stop();
    if (this.writer?.pending) await this.writer.settle();
    this.flush();
    await within(this.patienceMs, this.mesh.close(released), () =>
      this.report({ kind: 'transport', message: 'The transport has not finished closing.' }),
    );
  }

  /** Answers a frame's first packet before it reads the rest, which lowers a grant's latency. */
  private receive(frame: unknown, to: string): void {
    const { workQueue } = this;
    if (this.frozen) return;
    if (this.state === 'busy') return void workQueue.push(() => this.mesh.receive(frame, to));
    let rest: typeof workQueue = [];
    this.runToCompletion(() => {
      this.mesh.receive(frame, to);
      rest = workQueue.splice(1);
    }, 'now');
    if (rest.length === 0) return;
    workQueue.push(...rest);
    queueMicrotask(() => this.runToCompletion(undefined, 'now'));
  }

  private runToCompletion(work: (() => void) | undefined, sending: 'now' | 'later'): void {
    if (this.state === 'busy' && work) this.workQueue.push(work);
    if (this.state !== 'idle') return;
    this.state = 'busy';
    try {
      this.timers.catchUp();
      if (this.started) this.instances.proceed();
      this.drain();
      work?.();
      this.drain();
      if (sending === 'now') this.flush();
      else if (this.state === 'busy' && this.mesh.hasUnsent) this.turn.request();
    } catch (error) {
      this.state = 'stopped';
      this.fail('failure', error);
    }
    if (this.state === 'busy') this.state = 'idle';
    this.timers.sleep();
  }

  private drain(): void {
    const { workQueue, changed } = this;
    while (workQueue.length > 0 || changed.size > 0) {
      for (let next = 0; next < workQueue.length; next++) workQueue[next]();
      workQueue.length = 0;
      for (const section of changed) {
        changed.delete(section);
        this.listener.changed(section);
      }
    }
  }

  private flush(): void {
    if (!this.writer?.pending && !this.writer?.failed) this.mesh.flush();
  }

  private scheduleTick(): void {
    this.timers.arm(this.settings.leaseMs / TICKS_PER_LEASE, 'wait', () => {
      this.scheduleTick();
      this.mesh.tick();
      for (const peer of this.mesh.peers.values()) this.badLinks.update(peer);
      this.instances.closeIdle();
      // A transport that echoes nothing must not hold a group of one up for ever.
      if (this.mesh.settled) this.stopListening();
      this.review();
    });
  }

  private stopListening(): void {
    if (this.startup) this.startup.listened = true;
    this.review();
  }

  /** Acts on what the mesh has learnt. */
  private review(): void {
    const { mesh, startup } = this;
    const conflict = mesh.otherGroups.conflict !== undefined;
    const isAlone = !conflict && !mesh.duplicates.present;
    if (startup?.listened && isAlone && hasEnoughAnswers(mesh, startup.needsAll)) this.startChart();
    this.suspended = conflict || !this.started;
    this.changed.add(undefined);
  }

  private startChart(): void {
    const { settings, mesh, timers } = this;
    const { stored, events } = this.startup!;
    const restarted = settings.input.restarted || mesh.restarted;
    const input = { ...settings.input, restarted, startedAt: groupTime(mesh), stored };
    const suspects = [...mesh.peers.values()].filter(({ suspected }) => suspected);
    this.startup = undefined;
    this.instances = new Instances(
      settings,
      input,
      {
        timers,
        send: (to, section, message) => this.send(to, { section, message }),
        store: (value) => this.writer?.save(value),
        requestTurn: () => this.turn.request(),
        requestWaking: () => void this.workQueue.push(() => this.instances.wakeSome()),
        stepped: (section, event, reaction) => {
          this.changed.add(section);
          this.inspection?.(section, event, reaction);
        },
      },
      suspects.map(({ id }) => this.numberOf(id)).sort((a, b) => a - b),
    );
    mesh.accept();
    this.instances.proceed();
    if (this.instances.hostOf(undefined) && !settings.leased)
      this.instances.dispatch(undefined, { type: 'elect' });
    this.instances.ready();
    for (const dispatch of events) dispatch();
  }

  private detect(type: 'suspect' | 'trust' | 'stopped', peer: string): void {
    const { instances } = this;
    const id = this.numberOf(peer);
    if (type !== 'stopped') return instances.detect(type, id);
    for (const section of [undefined, ...instances.names()]) {
      if (instances.hostOf(section)?.handles(type)) instances.dispatch(section, { type, id });
    }
  }

  /** A chart that starts by itself, as a token ring does, must start everywhere for each name. */
  private announce(section: string): void {
    const { instances, settings } = this;
    if (instances.snapshotOf(section) || !instances.hostOf(section)!.handles('ready')) return;
    for (const id of settings.input.members)
      if (id !== settings.input.id) this.send(id, { section });
  }

  private send(to: Id, packet: Packet): void {
    const { members, leased } = this.settings;
    if (!leased) packet.clock = this.clock;
    // Leases must not wait behind a flood of requests.
    this.mesh.send(members[to - 1], JSON.stringify(packet), packet.section === undefined);
  }

  private deliver(peer: string, packet: unknown): void {
    if (!isPacket(packet, this.settings, this.instances)) {
      const message = `Ignored a message from ${quote(peer)} that the algorithm does not have.`;
      return this.report({ kind: 'malformed', peer, message });
    }
    const { section, message, clock = 0, post } = packet;
    if (post !== undefined) return this.listener.posted?.(peer, post);
    this.clock = Math.max(this.clock, clock);
    if (message)
      this.instances.dispatch(section, Object.assign(message, { from: this.numberOf(peer) }));
    else this.instances.open(section!);
  }

  private numberOf(member: string): Id {
    return this.settings.members.indexOf(member) + 1;
  }

  private fail(kind: Problem['kind'], cause: unknown): void {
    const message = `The node ${quote(this.settings.id)} has stopped: ${messageOf(cause)}`;
    this.report({ kind, message, cause });
    this.listener.failed(new QuorateError(message, { cause }));
  }
}
