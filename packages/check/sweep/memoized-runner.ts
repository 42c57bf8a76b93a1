import type { Message, ProcessInput, Setup } from '../../core/index.js';
import { Host, type Observer, type Process, type Reaction } from '../../semantics/index.js';
import { Run } from '../../sim/index.js';
import { objectBytesMax } from '../limits.js';
import { Memo, type Answer, type Known } from '../cache/transition-cache.js';

const MEMO_BYTES_MAX = 512 * 2 ** 20;
/** Learning costs more than asking, so each answer learnt must be paid for by one recalled. */
const CREDIT_AT_FIRST = 20_000;
/** The same for each process of a run, lest a large system spend it all on states that never recur. */
const PROCESS_CREDIT_AT_FIRST = 2;

/** Simulated runs whose processes recall what they did before, in bounded memory. */
export class FastRuns {
  private readonly memo: Memo;
  private readonly hosts = new Map<number, Host>();
  private readonly starts = new Map<number, Answer>();
  private bytesLeft = Math.min(MEMO_BYTES_MAX, objectBytesMax());
  private credit = CREDIT_AT_FIRST;

  constructor(private readonly setup: Setup) {
    this.memo = new Memo(setup.algorithm.machine, (bytes) => (this.bytesLeft -= bytes));
  }

  /** `setup` may differ from the first only in its requests and faults. */
  start(seed: number, setup = this.setup, observers: readonly Observer[] = []): Run {
    return new Run(setup, { seed, observers, spawn: this.spawn });
  }

  /** The memo's answer, unless it has none and can afford to learn no more. */
  answer(process: Recalling, from: Known, event: Message): Answer | undefined {
    const recalled = this.memo.recall(from, event);
    if (recalled) {
      this.credit++;
      process.credit++;
      return recalled;
    }
    if (this.bytesLeft <= 0 || this.credit <= 0 || process.credit <= 0) return undefined;
    this.credit--;
    process.credit--;
    return this.memo.react(process.host, from, event);
  }

  private readonly spawn = (input: ProcessInput): Process => {
    const { algorithm } = this.setup;
    let host = this.hosts.get(input.id);
    if (!host) this.hosts.set(input.id, (host = new Host(algorithm.machine, input)));
    if (input.restarted || algorithm.arbitrary) {
      const start = this.bytesLeft > 0 ? this.memo.start(input) : undefined;
      return new Recalling(
        this,
        host,
        start ?? new Host(algorithm.machine, input).start(),
        start?.known,
      );
    }
    let start = this.starts.get(input.id);
    if (!start) this.starts.set(input.id, (start = this.memo.start(input)));
    return new Recalling(this, host, start, start.known);
  };
}

/** A process that follows the memo as far as that goes, and asks XState from there on. */
class Recalling implements Process {
  credit = PROCESS_CREDIT_AT_FIRST;

  constructor(
    private readonly runs: FastRuns,
    readonly host: Host,
    public latest: Reaction,
    private known: Known | undefined,
  ) {}

  react(event: Message): Reaction {
    const answer = this.known && this.runs.answer(this, this.known, event);
    this.known = answer?.known;
    return (this.latest = answer ?? this.host.react(this.latest, event));
  }
}
