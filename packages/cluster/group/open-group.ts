import { EMPTY_RECORD } from '../../../machines/election/register/register.js';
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
import type { Register } from '../transports/transport.js';
import { OpenMesh } from '../wire/open-mesh.js';
import type { Group, GroupListener } from './group.js';
import { readStored, type Stored } from './record.js';
import { RegisterClient, type Swap } from './register-client.js';

const FIRST_READ_MS_MAX = 30_000;
/** On their default settings, Redis clients are back by then, unless the outage has outlasted a lease. */
const RECONNECT_MS = 3_500;

/** A server that has only just started may have lost the record of nodes that have yet to reconnect. */
async function firstRead(register: Register, leaseMs: number): Promise<string | undefined> {
  const text = await register.read();
  if (text !== undefined || !register.uptime) return text;
  const waitMs = Math.min(RECONNECT_MS, leaseMs) - (await register.uptime());
  if (waitMs <= 0) return text;
  await new Promise((resolve) => setTimeout(resolve, waitMs));
  return register.read();
}

/** A group that any node may join. Its chart talks to the transport's register as to a process. */
export class OpenGroup implements Group {
  readonly mesh: OpenMesh;
  readonly isAdmitted = true;
  private readonly registerId: Id;
  private client: RegisterClient | undefined;
  private stored: Stored = { ended: [] };
  /** What must wait until other nodes and other groups have had time to answer. */
  private readonly afterListening: (() => void)[] = [];
  /** How to stop watching each node whose end the chart wants to hear of. */
  private readonly watches = new Map<Id, (() => void) | undefined>();
  private context: JsonObject = {};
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
        heardRecord: (text) => this.onValue(text, false),
        lastRecord: () => this.client?.lastText,
        leads: () => this.context.leader === settings.input.id,
      },
      report,
    );
  }

  get obstacle(): string | undefined {
    return this.client?.trouble;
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
    const { register, canWatch } = mesh.endpoint;
    if (!register) {
      throw new QuorateError(
        'join: without "members" the group is open, which needs a transport with a register. ' +
          "This one has none, so list the members, or use one such as local('jobs').",
      );
    }
    const text = await within(FIRST_READ_MS_MAX, firstRead(register, settings.leaseMs), () => {
      throw new QuorateError(`join: the register has not answered in ${FIRST_READ_MS_MAX} ms.`);
    });
    this.client = new RegisterClient(
      register,
      settings,
      mesh.roundTripMaxMs,
      {
        value: (value, isOld) => listener.run(() => this.onValue(value, isOld)),
        written: (value, isRenewal) => mesh.broadcastRecord(value, isRenewal),
        updated: () => listener.run(listener.updated),
      },
      this.report,
    );
    this.note(text);
    // A server can lose the record while its nodes live on. The operating system does not.
    if (text === undefined && !canWatch) mesh.askForRecord();
  }

  startInput(): Partial<ProcessInput> {
    return { startedAt: 0 };
  }

  intercept(to: Id, message: Message): boolean {
    if (to !== this.registerId) return false;
    if (message.type === 'READ') this.client!.read();
    else
      this.whenListened(
        () => this.mesh.otherGroups.conflict ?? this.client!.swap(message as never as Swap),
      );
    return true;
  }

  /** Watches the leader, the nodes that have a session, and those that a new leader waits for. */
  observe(context: JsonObject): void {
    const { watches, mesh, listener } = this;
    const before = this.context;
    this.context = context;
    if (['leader', 'sessions', 'awaited'].every((key) => context[key] === before[key])) return;
    const { leader, sessions, awaited } = context;
    const ids = [
      leader,
      ...Object.keys(sessions ?? {}),
      ...(Array.isArray(awaited) ? awaited : []),
    ];
    const wanted = new Set(ids.map(Number).filter((id) => id > 0 && id !== this.settings.input.id));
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
    const mustSay = released && !this.mesh.endpoint.canWatch;
    await this.client?.close(mustSay ? this.settings.input.id : undefined);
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
  private note(text: string | undefined): Stored {
    const stored = readStored(text);
    const { record, config, leaseMs, name = '' } = stored;
    if (record) this.client!.lastText = text;
    if (record && record.term >= (this.stored.record?.term ?? 0)) this.stored = stored;
    if (text !== undefined && config === undefined) {
      this.report({ kind: 'malformed', message: 'The register held text that is no record.' });
    }
    const isNews = text !== this.lastForeignText;
    if (config !== undefined && config !== this.settings.config && record?.holder !== 0 && isNews) {
      const sender = { from: name, incarnation: 'register', config, leaseMs };
      this.lastForeignText = text;
      this.mesh.otherGroups.onAnnouncement({ kind: 'announcement', hasQuorum: true, ...sender });
    }
    return stored;
  }

  private onValue(text: string | undefined, isOld: boolean): void {
    if (!this.client) return;
    // Whether an empty register is new or has been wiped shows only once the others have answered.
    if (text === undefined && !this.mesh.hasListened)
      return this.whenListened(() => this.client!.read());
    const { record, ended } = this.note(text);
    const abandoned = record ? isOld : text === undefined && this.client.lastText === undefined;
    const value = { ...(record ?? EMPTY_RECORD), floor: 1000 * this.now(), abandoned };
    this.listener.updated();
    this.listener.received({ ...value, type: 'VALUE', from: this.registerId });
    for (const id of ended) {
      if (this.watches.has(id) && !this.mesh.hasEnded(String(id))) this.mesh.end(String(id));
    }
  }
}
