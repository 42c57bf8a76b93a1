import { vouchFor, type Probe } from '../../../machines/election/leases.js';
import { isBlank } from '../../../machines/election/register/register.js';
import {
  QuorateError,
  type Id,
  type JsonObject,
  type Message,
  type ProcessInput,
} from '../../core/index.js';
import { within } from '../deadline.js';
import type { Report } from '../problems.js';
import type { Settings } from '../settings.js';
import { OpenMesh } from '../wire/open-mesh.js';
import { CheckedRegister, isLost } from './checked-register.js';
import type { Group, GroupListener } from './group.js';
import { Presence } from './presence.js';
import { readStored, type Stored } from './record.js';
import { RegisterClient, type Swap } from './register-client.js';

const FIRST_READ_MS_MAX = 30_000;

const RECOVERING =
  'The register is new or has lost data, so an unknown leader may be at work. ' +
  'The group waits until its lease and the leases of its locks are over.';

/** A group that any node may join. Its chart talks to the transport's register as to a process. */
export class OpenGroup implements Group {
  readonly mesh: OpenMesh;
  readonly isAdmitted = true;
  private readonly registerId: Id;
  private register: CheckedRegister | undefined;
  private client: RegisterClient | undefined;
  private presence: Presence | undefined;
  private isPresent = false;
  private hasAsked = false;
  private stored: Stored = { ended: [] };
  /** What must wait until other nodes and other groups have had time to answer. */
  private readonly afterListening: (() => void)[] = [];
  /** How to stop watching each node whose end the chart wants to hear of. */
  private readonly watches = new Map<Id, (() => void) | undefined>();
  private leader: Id | null = null;
  /** `null` while it is not known who may hold a lock. An election alone has none. */
  private clients: readonly Id[] | null | undefined;
  private lastForeignText: string | undefined;

  constructor(
    private readonly settings: Settings,
    private readonly listener: GroupListener,
    private readonly report: Report,
  ) {
    this.registerId = settings.input.roles!.register[0];
    this.mesh = new OpenMesh(
      settings,
      {
        ...listener,
        updated: () => this.updated(),
        heardRecord: (text) => this.onHeard(text),
        lastRecord: () => ((this.stored.record?.term ?? 0) > 0 ? this.register!.latest : undefined),
        leads: () => this.leader === settings.input.id,
      },
      report,
    );
  }

  get obstacle(): string | undefined {
    // A leader knows that its wait is over before it has written so.
    const isRecovering = this.stored.recovering && !this.clients;
    return this.client?.trouble ?? (isRecovering ? RECOVERING : undefined);
  }

  get leaderMayBeIdle(): boolean {
    return this.stored.idle === true;
  }

  addressOf(id: Id): string {
    return String(id);
  }

  idOf(address: string): Id {
    return Number(address);
  }

  nameOf(id: Id): string {
    const { settings, stored } = this;
    if (id === settings.input.id) return settings.id;
    if (id === this.registerId) return 'register';
    const holder = id === stored.record?.holder ? stored.name : undefined;
    return holder ?? this.mesh.peers.get(String(id))?.name ?? String(id);
  }

  now(): number {
    return this.client!.now();
  }

  /** Reads the register once, so that `join` rejects if it cannot be used. */
  async open(): Promise<void> {
    const { mesh, listener, settings } = this;
    const { endpoint } = mesh;
    if (!endpoint.register) {
      throw new QuorateError(
        'join: without "members" the group is open, which needs a transport with a register. ' +
          "This one has none, so list the members, or use one such as local('jobs').",
      );
    }
    const register = new CheckedRegister(endpoint.register, settings, this.report);
    const text = await within(FIRST_READ_MS_MAX, register.open(), () => {
      throw new QuorateError(`join: the register has not answered in ${FIRST_READ_MS_MAX} ms.`);
    });
    this.register = register;
    this.client = new RegisterClient(
      register,
      settings,
      mesh.roundTripMaxMs,
      {
        value: (value, abandoned) => listener.run(() => this.onValue(value, abandoned)),
        written: (value, isRenewal) => mesh.broadcastRecord(value, isRenewal),
        updated: () => listener.run(listener.updated),
      },
      this.report,
    );
    this.presence = new Presence(endpoint, settings);
    this.enter(this.presence, text).then(
      () => listener.run(listener.updated),
      (error: unknown) =>
        listener.run(() => {
          throw error;
        }),
    );
  }

  startInput(): Partial<ProcessInput> | undefined {
    return this.isPresent ? { startedAt: 0 } : undefined;
  }

  /** Changes what the register keeps beside the record, and gives what it keeps afterwards. */
  update(change: (stored: Stored) => Stored | undefined): Promise<Stored> {
    return this.client!.update(change);
  }

  intercept(to: Id, message: Message): boolean {
    if (to !== this.registerId) return false;
    if (message.type === 'READ') this.client!.read();
    else if (message.type === 'PROBE') this.probe(message as Probe);
    else this.whenListened(() => this.swap(message as never as Swap));
    return true;
  }

  /** Watches the leader, and at the leader the nodes that may hold a lock. */
  observe(context: JsonObject): void {
    const { watches, mesh, listener } = this;
    const { algorithm, input } = this.settings;
    const [leader, clients] = [
      context.leader as Id | null,
      algorithm.leases?.locks?.clients(context),
    ];
    if (leader === this.leader && clients === this.clients) return;
    [this.leader, this.clients] = [leader, clients];
    const wanted = new Set([...(leader ? [leader] : []), ...(clients ?? [])]);
    wanted.delete(input.id);
    for (const [id, stop] of watches) {
      if (wanted.has(id)) continue;
      stop?.();
      watches.delete(id);
    }
    for (const id of wanted) {
      if (watches.has(id)) continue;
      const end = (): void => listener.run(() => mesh.end(String(id)));
      const hasEnded = mesh.hasEnded(String(id)) || this.stored.ended.includes(id);
      watches.set(id, hasEnded ? void end() : mesh.endpoint.whenEnded(String(id), end));
    }
  }

  async close(released: boolean): Promise<void> {
    for (const stop of this.watches.values()) stop?.();
    await this.client?.close(released ? this.settings.input.id : undefined);
    await this.presence?.close(released);
  }

  /** A first start need not wait where the system knows that no other node is running. */
  private async enter(presence: Presence, text: string): Promise<void> {
    const isNew = isLost(readStored(text)) && (await presence.isEmpty());
    // If that write fails, the node waits as it would on a broker.
    this.note(isNew ? await this.register!.startAfresh(text).catch(() => text) : text);
    await presence.enter();
    this.isPresent = true;
  }

  private swap(swap: Swap): void {
    if (this.mesh.otherGroups.conflict) return;
    this.client!.swap(swap, this.clients === null, !this.listener.hasTasks());
  }

  private probe(probe: Probe): void {
    const { listener, registerId: from } = this;
    this.client!.probe(probe.term, (round) =>
      listener.run(() => listener.received({ ...vouchFor(probe, round), from })),
    );
  }

  private whenListened(work: () => void): void {
    if (this.mesh.hasListened) work();
    else this.afterListening.push(work);
  }

  private updated(): void {
    if (this.mesh.hasListened) for (const work of this.afterListening.splice(0)) work();
    this.listener.updated();
  }

  /** A record that nodes with another configuration keep alive is a conflict, as their frames are. */
  private note(text: string): Stored {
    const stored = readStored(text);
    const { record, config, leaseMs, name = '' } = stored;
    if (text === this.register!.latest) this.stored = stored;
    const isNews = text !== this.lastForeignText;
    if (config !== undefined && config !== this.settings.config && record?.holder !== 0 && isNews) {
      const sender = { from: name, incarnation: 'register', config, leaseMs };
      this.lastForeignText = text;
      this.mesh.otherGroups.onAnnouncement({ kind: 'announcement', hasQuorum: true, ...sender });
    }
    return stored;
  }

  private onHeard(text: string): void {
    const { record } = readStored(text);
    if (!this.register || !record || isBlank(record)) return;
    this.register.remember(text);
    this.presence!.stopWaiting?.();
    this.onValue(text, false);
  }

  private onValue(text: string, abandoned: boolean): void {
    const { record, ended } = this.note(text);
    // An old text can be put back without a trace, and then only the other nodes know better.
    if (!this.hasAsked && (abandoned || record!.holder === 0)) this.mesh.askForRecord();
    this.hasAsked ||= this.isPresent;
    const value = { ...record, floor: 1000 * this.now(), abandoned };
    this.listener.updated();
    this.listener.received({ ...value, type: 'VALUE', from: this.registerId });
    for (const id of ended) {
      if (this.watches.has(id) && !this.mesh.hasEnded(String(id))) this.mesh.end(String(id));
    }
  }
}
