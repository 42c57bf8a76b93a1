import {
  messageOf,
  QuorateError,
  type Id,
  type JsonObject,
  type Message,
} from '../../core/index.js';
import { inspection, type Inspection } from './inspection.js';
import { Instances, type Section } from './instances.js';
import { Mesh, TICKS_PER_LEASE } from '../wire/mesh.js';
import { isPacket, type Packet } from './packet.js';
import { quote, type Problem, type Report } from '../problems.js';
import type { Settings } from '../settings.js';
import { StorageWriter } from './storage.js';
import { Timers } from './timers.js';
import type { Inbox } from '../transports/transport.js';
import { NextTick } from '../next-tick.js';

interface RuntimeListener {
  /** The instance has taken steps. For `undefined`, a peer may have come or gone instead. */
  changed(section: Section): void;
  /** The turn that was asked for has come. */
  turn(): void;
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
  /** Present once the node has started. */
  instances!: Instances;
  /** While true, the application may neither lead nor hold a lock, whatever the chart says. */
  suspended = false;
  private readonly writer: StorageWriter | undefined;
  private readonly inspection: Inspection | undefined;
  private readonly changed = new Set<Section>();
  /** Steps that came up while another was under way. */
  private readonly workQueue: (() => void)[] = [];
  private clock = 0;
  private state: 'new' | 'idle' | 'busy' | 'stopped' = 'new';

  constructor(
    readonly settings: Settings,
    private readonly listener: RuntimeListener,
    readonly report: Report,
  ) {
    const detect = (type: 'suspect' | 'trust') => (peer: string) => {
      this.changed.add(undefined);
      this.workQueue.push(() => this.instances.detect(type, this.numberOf(peer)));
    };
    this.mesh = new Mesh(
      settings,
      {
        packet: (from, packet) => this.workQueue.push(() => this.deliver(from, packet)),
        suspect: detect('suspect'),
        trust: detect('trust'),
        // The duplicate may still vote for up to a tick after the last frame that we see from it.
        duplicateSeenAtStartup: () =>
          this.instances.restartStartupWait(settings.leaseMs / TICKS_PER_LEASE),
        evicted: () => this.fail('duplicate-id', `another node has the id ${quote(settings.id)}`),
      },
      report,
    );
    this.inspection = inspection(settings, report);
    this.writer =
      settings.storage &&
      new StorageWriter(settings.storage, (error) =>
        error ? this.fail('failure', error) : this.runToCompletion(undefined, 'now'),
      );
  }

  async start(stored: JsonObject | undefined): Promise<void> {
    const { settings, mesh, timers } = this;
    const inbox: Inbox = {
      receive: (frame) => this.receive(frame),
      fail: (error) => mesh.fail(error),
    };
    const connection = await settings.transport.connect(settings.id, inbox);
    try {
      timers.catchUp();
      this.clock = Date.now() * 1000;
      const input = { ...settings.input, startedAt: Date.now(), stored };
      this.instances = new Instances(settings, input, {
        timers,
        send: (to, section, message) => this.send(to, { section, message }),
        store: (value) => this.writer?.save(value),
        requestTurn: () => this.turn.request(),
        stepped: (section, event, reaction) => {
          this.changed.add(section);
          this.inspection?.(section, event, reaction);
        },
      });
    } catch (error) {
      await connection.close();
      throw error;
    }
    this.state = 'idle';
    mesh.start(connection);
    this.runToCompletion(() => {
      this.scheduleTick();
      const host = this.instances.hostOf(undefined);
      if (host && !settings.hosting) this.instances.dispatch(undefined, { type: 'elect' });
      if (host?.handles('ready')) this.instances.dispatch(undefined, { type: 'ready' });
    }, 'now');
  }

  /**
   * Gives the chart an event of the application. Its messages leave in the next turn, so that a
   * release shares a frame with the next request. The leader's requests need no frame.
   */
  dispatch(section: Section, event: Message): void {
    const leads = this.instances.context.leader === this.settings.input.id;
    this.runToCompletion(
      () => {
        if (section !== undefined) this.announce(section);
        this.instances.dispatch(section, event);
      },
      leads ? 'now' : 'later',
    );
  }

  /** Fires the overdue timers, so that what is read next of the node, or of this lock, is true. */
  readonly catchUp = (name?: string): void =>
    this.runToCompletion(name === undefined ? undefined : () => this.instances.wake(name), 'later');

  /** A number above all that this node has given out or heard of. */
  stamp(): number {
    return ++this.clock;
  }

  /** Calls back outside the node's own work, once all that it has decided is stored. */
  defer(callback: () => void): void {
    void (this.writer?.pending ?? Promise.resolve()).then(callback);
  }

  async stop(): Promise<void> {
    this.state = 'stopped';
    this.timers.stop();
    this.turn.stop();
    await this.writer?.pending;
    this.flush();
    await this.mesh.close();
  }

  /** Answers a frame's first packet before it reads the rest, which lowers a grant's latency. */
  private receive(frame: unknown): void {
    const { workQueue } = this;
    if (this.state === 'busy') return void workQueue.push(() => this.mesh.receive(frame));
    let rest: typeof workQueue = [];
    this.runToCompletion(() => {
      this.mesh.receive(frame);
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
      this.changed.add(undefined);
      this.mesh.tick();
      this.instances.closeIdle();
    });
  }

  /** A chart that starts by itself, as a token ring does, must start everywhere for each name. */
  private announce(section: string): void {
    const { instances, settings } = this;
    if (instances.snapshotOf(section) || !instances.hostOf(section)!.handles('ready')) return;
    for (const id of settings.input.members)
      if (id !== settings.input.id) this.send(id, { section });
  }

  private send(to: Id, packet: Packet): void {
    const { members, hosting } = this.settings;
    if (!hosting) packet.clock = this.clock;
    // Leases must not wait behind a flood of requests.
    this.mesh.send(members[to - 1], JSON.stringify(packet), packet.section === undefined);
  }

  private deliver(peer: string, packet: unknown): void {
    if (!isPacket(packet, this.settings, this.instances)) {
      const message = `Ignored a message from ${quote(peer)} that the algorithm does not have.`;
      return this.report({ kind: 'malformed', peer, message });
    }
    const { section, message, clock = 0 } = packet;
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
