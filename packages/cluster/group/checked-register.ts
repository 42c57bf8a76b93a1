import {
  EMPTY_RECORD,
  isBlank,
  type LeaseRecord,
} from '../../../machines/election/register/register.js';
import type { Report } from '../problems.js';
import type { Settings } from '../settings.js';
import type { Register } from '../transports/transport.js';
import { latestJobs, readStored, type Stored } from './record.js';

/** The record stands for one that was lost, so an unknown leader may be at work. */
export const isLost = ({ record }: Stored): boolean =>
  record !== undefined && isBlank(record) && record.roster === null;

const isOlder = (one: LeaseRecord, other: LeaseRecord | undefined): boolean =>
  other !== undefined && !isBlank(other) && (one.term - other.term || one.round - other.round) < 0;

/** With 48 random bits, a write that was meant for one blank record fails on every other. */
function blankTerm(): number {
  const [high, low] = crypto.getRandomValues(new Uint32Array(2));
  return -1 - (high >>> 16) * 2 ** 32 - low;
}

/**
 * A transport's register that notices a loss of data, as the chart's register does. It never gives
 * a text that is missing, that another server wrote, or that is older than one which it has seen.
 * It first replaces such a text with a blank record.
 */
export class CheckedRegister {
  /** The newest text that the register is known to have held. */
  latest: string | undefined;
  private server: string | undefined;
  private jobs: Stored['jobs'];

  constructor(
    private readonly register: Register,
    private readonly settings: Pick<Settings, 'config' | 'leaseMs'>,
    private readonly report: Report,
  ) {}

  /** The first read. It tries the clock too, so that a missing permission shows at once. */
  async open(): Promise<string> {
    const text = await this.read();
    await this.clock();
    return text;
  }

  async clock(): Promise<{ now: number; writtenAt: number | undefined } | undefined> {
    return this.register.clock?.();
  }

  read(): Promise<string> {
    return this.checked(() => this.register.read());
  }

  /** Writes what `change` makes of the stored value, unless it declines. Gives the text afterwards. */
  async update(
    change: (stored: Stored) => Stored | undefined,
    written?: (text: string) => void,
  ): Promise<string> {
    const { latest } = this;
    let text = latest !== undefined && change(readStored(latest)) ? latest : await this.read();
    for (;;) {
      const [expected, stored] = [text, readStored(text)];
      const next = change(stored);
      if (!next) return text;
      // The write keeps the identity that it found, so it cannot make a stale text pass for current.
      const wanted = this.textOf(next, stored.server ?? this.server);
      text = await this.checked(() => this.register.compareAndSet(expected, wanted));
      if (text !== wanted) continue;
      written?.(text);
      return text;
    }
  }

  /** Notes in the register that no node from before the loss which `text` tells of is running. */
  startAfresh(text: string): Promise<string> {
    const lost = readStored(text).record!;
    const record = { ...lost, term: blankTerm(), roster: [] };
    return this.update((stored) =>
      stored.record!.term === lost.term ? { ...stored, record, recovering: undefined } : undefined,
    );
  }

  /** Takes note of a text that has been in the register. */
  remember(text: string): void {
    const { record, jobs } = readStored(text);
    this.jobs = latestJobs(this.jobs, jobs);
    if (isBlank(record!) || !isOlder(record!, readStored(this.latest).record)) this.latest = text;
  }

  private textOf(stored: Stored, server: string | undefined): string {
    return JSON.stringify({ ...stored, server, jobs: latestJobs(this.jobs, stored.jobs) });
  }

  /** The identity is asked for after the call, so a failover during the call cannot go unnoticed. */
  private async checked(call: () => Promise<string | undefined>): Promise<string> {
    const known = readStored(this.latest);
    const text = await call();
    const stored = readStored(text);
    const server = (this.server = await this.register.identity?.(stored.server));
    const { record } = stored;
    // The first release wrote no identity.
    const isOwn = (stored.server ?? server) === server;
    if (record && isOwn && (isLost(stored) || !isOlder(record, known.record))) {
      this.remember(text!);
      return text!;
    }
    if (text !== undefined && !record) {
      this.report({ kind: 'malformed', message: 'The register held text that is no record.' });
    }
    const highest = Math.max(record?.highest ?? 0, known.record?.highest ?? 0);
    const blank: Stored = {
      record: { ...EMPTY_RECORD, term: blankTerm(), highest },
      config: this.settings.config,
      leaseMs: Math.max(this.settings.leaseMs, stored.leaseMs ?? 0),
      ended: [],
      recovering: true,
      jobs: stored.jobs,
    };
    return this.checked(() => this.register.compareAndSet(text, this.textOf(blank, server)));
  }
}
