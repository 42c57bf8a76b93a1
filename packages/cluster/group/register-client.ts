import {
  ABANDONED_AFTER_LEASES,
  isBlank,
  recordIn,
  VOUCHES_FOR_LEASES,
  type LeaseRecord,
} from '../../../machines/election/register/register.js';
import { messageOf, type Id } from '../../core/index.js';
import type { Report } from '../problems.js';
import type { Settings } from '../settings.js';
import { isLost, type CheckedRegister } from './checked-register.js';
import { namesNode, readStored, type Stored } from './record.js';

/** While the server is away its client queues calls, so no more than these are made. */
const PENDING_MAX = 8;
const ENDED_MAX = 64;

export type Swap = LeaseRecord & { afterTerm: number; afterRound: number };

interface RegisterListener {
  /** The register holds this. `abandoned` says that nobody can still rely on it. */
  value(text: string, abandoned: boolean): void;
  written(text: string, isRenewal: boolean): void;
  /** `trouble` has changed. */
  updated(): void;
}

/** Carries out the chart's READ, SWAP and PROBE on a transport's register. A call that fails gets no answer. */
export class RegisterClient {
  /** Why the register cannot be used at present. */
  trouble: string | undefined;
  private readonly pending = new Set<Promise<void>>();
  /** The server's clock minus our steady one, if the register has a clock. */
  private clockOffset: number | undefined;
  private wasSlow = false;

  constructor(
    private readonly register: CheckedRegister,
    private readonly settings: Settings,
    private readonly roundTripMaxMs: number,
    private readonly listener: RegisterListener,
    private readonly report: Report,
  ) {}

  now(): number {
    const { clockOffset } = this;
    return clockOffset === undefined ? Date.now() : Math.floor(performance.now() + clockOffset);
  }

  read(): void {
    this.attempt(async () => this.answer(await this.register.read(), true));
  }

  /** Gives the record's round, if the register vouches for that term. */
  probe(term: number, vouch: (round: number) => void): void {
    this.attempt(async () => {
      const { record } = readStored(await this.register.read());
      if (record!.term !== term) return;
      if ((await this.ageMs()) < VOUCHES_FOR_LEASES * this.settings.leaseMs) vouch(record!.round);
    });
  }

  /** `waitsOut` says that the writer does not know who holds a lock, and `idle` that it has no task. */
  swap({ afterTerm, afterRound, ...swap }: Swap, waitsOut: boolean, idle: boolean): void {
    const { config, leaseMs, id: name } = this.settings;
    const record = recordIn(swap);
    const { term, holder, roster } = record;
    const change = (stored: Stored): Stored | undefined => {
      const found = stored.record!;
      // A node that leaves is gone before its chart could repeat a vacancy that a renewal overtook.
      const isOwn = holder === 0 && found.holder === this.settings.input.id && found.term === term;
      if (!isOwn && (found.term !== afterTerm || found.round !== afterRound)) return undefined;
      const ended = stored.ended.filter((id) => namesNode(record, id));
      const recovering = (waitsOut && roster === null && stored.recovering) || undefined;
      return { record, config, leaseMs, name, idle: idle || undefined, ended, recovering };
    };
    const isRenewal = holder !== 0 && term === afterTerm;
    this.attempt(async () => this.answer(await this.write(change, isRenewal), false));
  }

  /** Changes what is stored beside the record, unless `change` declines. `now` is fresh for it. */
  async update(change: (stored: Stored) => Stored | undefined): Promise<Stored> {
    await this.ageMs();
    return readStored(await this.write(change, true));
  }

  /** Finishes the calls under way. Then it notes that the node `ended` has left, if that matters. */
  async close(ended: Id | undefined): Promise<void> {
    await Promise.all(this.pending);
    const change = (stored: Stored): Stored | undefined =>
      stored.record && ended && namesNode(stored.record, ended) && !stored.ended.includes(ended)
        ? { ...stored, ended: [...stored.ended, ended].slice(-ENDED_MAX) }
        : undefined;
    if (!change(readStored(this.register.latest))) return;
    this.attempt(async () => void (await this.write(change, false)));
    await Promise.all(this.pending);
  }

  private write(
    change: (stored: Stored) => Stored | undefined,
    isRenewal: boolean,
  ): Promise<string> {
    return this.register.update(change, (text) => this.listener.written(text, isRenewal));
  }

  /** For how long the register has been unwritten, or 0 if it has no clock. */
  private async ageMs(): Promise<number> {
    const clock = await this.register.clock();
    if (clock) this.clockOffset = clock.now - performance.now();
    return clock?.writtenAt === undefined ? 0 : clock.now - clock.writtenAt;
  }

  /** The clock is read after the value, so that the value never seems older than it is. */
  private async answer(text: string, withAge: boolean): Promise<void> {
    const stored = readStored(text);
    const blank = isBlank(stored.record!);
    // After a loss, the next term comes from the clock of what may be another server.
    const ageMs = withAge || blank ? await this.ageMs() : 0;
    const leaseMs = Math.max(this.settings.leaseMs, stored.leaseMs ?? 0);
    const isOld = ageMs >= ABANDONED_AFTER_LEASES * leaseMs;
    this.listener.value(text, isOld || (blank && !isLost(stored)));
  }

  private attempt(call: () => Promise<void>): void {
    if (this.pending.size >= PENDING_MAX) return this.setTrouble('The register does not answer.');
    const startedAt = performance.now();
    const done = call()
      .then(
        () => this.noteDuration(Math.round(performance.now() - startedAt)),
        (cause) => this.setTrouble(`The register failed: ${messageOf(cause)}`, 'transport', cause),
      )
      .finally(() => this.pending.delete(done));
    this.pending.add(done);
  }

  /** One slow call may be this node's own pause. */
  private noteDuration(ms: number): void {
    const { wasSlow, roundTripMaxMs, settings } = this;
    this.wasSlow = ms > roundTripMaxMs;
    if (!this.wasSlow) return this.setTrouble(undefined);
    if (!wasSlow || this.trouble) return;
    const limit = `a lease of ${settings.leaseMs} ms allows ${roundTripMaxMs} ms`;
    const advice = 'Raise "leaseMs" on every node.';
    this.setTrouble(
      `A round trip to the register takes ${ms} ms, and ${limit}. ${advice}`,
      'slow-link',
    );
  }

  private setTrouble(
    message: string | undefined,
    kind: 'transport' | 'slow-link' = 'transport',
    cause?: unknown,
  ): void {
    if (message === this.trouble) return;
    this.trouble = message;
    if (message) this.report({ kind, message, cause });
    this.listener.updated();
  }
}
