import {
  ABANDONED_AFTER_LEASES,
  EMPTY_RECORD,
  type LeaseRecord,
} from '../../../machines/election/register/register.js';
import { messageOf, type Id } from '../../core/index.js';
import type { Report } from '../problems.js';
import type { Settings } from '../settings.js';
import type { Register } from '../transports/transport.js';
import { namesNode, readStored, type Stored } from './record.js';

/** While the server is away its client queues calls, so no more than these are made. */
const PENDING_MAX = 8;
const ENDED_MAX = 64;

export type Swap = LeaseRecord & { afterTerm: number; afterRound: number };

interface RegisterListener {
  /** The register holds this. `isOld` says that it has long been unwritten. */
  value(text: string | undefined, isOld: boolean): void;
  written(text: string, isRenewal: boolean): void;
  /** `trouble` has changed. */
  updated(): void;
}

/** Carries out the chart's READ and SWAP on a transport's register. A call that fails gets no answer. */
export class RegisterClient {
  /** The last text that was seen, unless none ever was. */
  lastText: string | undefined;
  /** Why the register cannot be used at present. */
  trouble: string | undefined;
  private readonly pending = new Set<Promise<void>>();
  /** The server's clock minus our steady one, if the register has a clock. */
  private clockOffset: number | undefined;
  private wasSlow = false;

  constructor(
    private readonly register: Register,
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

  swap({ afterTerm, afterRound, term, round, holder, highest, roster, reluctant }: Swap): void {
    const { config, leaseMs, id: name } = this.settings;
    const record = { term, round, holder, highest, roster, reluctant };
    const change = (stored: Stored): Stored | undefined => {
      const before = stored.record ?? EMPTY_RECORD;
      if (before.term !== afterTerm || before.round !== afterRound) return undefined;
      const ended = stored.ended.filter((id) => namesNode(record, id));
      return { record, config, leaseMs, name, ended };
    };
    const isRenewal = holder !== 0 && term === afterTerm;
    this.attempt(async () => this.answer(await this.update(change, isRenewal), false));
  }

  /** Finishes the calls under way. Then it notes that the node `ended` has left, if that matters. */
  async close(ended: Id | undefined): Promise<void> {
    await Promise.all(this.pending);
    const change = (stored: Stored): Stored | undefined =>
      stored.record && ended && namesNode(stored.record, ended) && !stored.ended.includes(ended)
        ? { ...stored, ended: [...stored.ended, ended].slice(-ENDED_MAX) }
        : undefined;
    if (!change(readStored(this.lastText))) return;
    this.attempt(async () => void (await this.update(change, false)));
    await Promise.all(this.pending);
  }

  /** Writes what `change` makes of the stored value, unless it declines. Gives the text afterwards. */
  private async update(
    change: (stored: Stored) => Stored | undefined,
    isRenewal: boolean,
  ): Promise<string | undefined> {
    const { register, lastText } = this;
    let text = change(readStored(lastText)) ? lastText : await register.read();
    for (let next = change(readStored(text)); next; next = change(readStored(text))) {
      const wanted = JSON.stringify(next);
      text = await register.compareAndSet(text, wanted);
      if (text !== wanted) continue;
      this.listener.written(wanted, isRenewal);
      break;
    }
    return text;
  }

  /** The clock is read after the value, so that the value never seems older than it is. */
  private async answer(text: string | undefined, withAge: boolean): Promise<void> {
    const clock = withAge || text === undefined ? await this.register.clock?.() : undefined;
    if (clock) this.clockOffset = clock.now - performance.now();
    const ageMs = clock?.writtenAt === undefined ? 0 : clock.now - clock.writtenAt;
    const leaseMs = Math.max(this.settings.leaseMs, readStored(text).leaseMs ?? 0);
    this.listener.value(text, ageMs >= ABANDONED_AFTER_LEASES * leaseMs);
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
