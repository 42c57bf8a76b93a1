import { messageOf, type Id, type Message, type ProcessInput } from '../../core/index.js';
import { RECORD_FORMAT, RECORD_VERSION, type StepLine } from '../../core/trace/record.js';
import type { Input, Reaction } from '../../semantics/index.js';
import type { Report } from '../problems.js';
import type { Settings } from '../settings.js';

/** The register records nothing, so a write is known by its contents wherever it is read. */
const writeId = ({ term, round, holder }: Message): string => `${term}/${round}/${holder}`;

/** A promise may reject with an error, of which JSON would keep nothing. */
const withErrors = (_key: string, value: unknown): unknown =>
  value instanceof Error ? { ...value, name: value.name, message: value.message } : value;

/**
 * A stream makes a system call for each line that comes alone, which costs as much as the step. So
 * beyond a few lines in a short time, the rest are handed over together at its end.
 */
const BURST = { lines: 8, ms: 50 };

/** Writes a node's steps as the lines of a record. */
export class Recorder {
  /** The id of the message that is being delivered. */
  arriving: string | undefined;
  private readonly incarnation = crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);
  private readonly register: Id | undefined;
  /** The wall clock at `performance.now()` 0. Unlike `Date.now()`, their sum never steps back. */
  private readonly origin = performance.timeOrigin;
  private lines = 0;
  private messages = 0;
  private sent: StepLine['sent'];
  private hasFailed = false;
  private burst = { since: -Infinity, lines: 0 };
  private readonly held: string[] = [];
  private timer: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly settings: Settings,
    private readonly report: Report,
  ) {
    this.register = settings.open ? settings.input.roles!.register[0] : undefined;
  }

  started(input: ProcessInput, hasSections: boolean): void {
    const { algorithm, id: name, members: names, options = {} } = this.settings;
    const format = { format: RECORD_FORMAT, version: RECORD_VERSION, algorithm: algorithm.name };
    this.write({ kind: 'start', ...format, name, names, hasSections, options, input });
  }

  /** Notes a message of the step under way, and gives the id that travels with it. */
  sending(to: Id, message: Message): string {
    const isWrite = to === this.register && message.type === 'SWAP';
    const id = isWrite ? writeId(message) : `${this.incarnation}.${++this.messages}`;
    (this.sent ??= []).push({ id, to, message });
    return id;
  }

  /** Without an input, the section has just started. */
  stepped(section: string | undefined, input: Input | undefined, reaction: Reaction): void {
    if (!input) return section === undefined ? undefined : this.write({ kind: 'open', section });
    const { kind, event } = input;
    const { state, outputs } = reaction;
    const line = {
      kind,
      section,
      event,
      timer: kind === 'timeout' ? input.timer.id : undefined,
      id: kind === 'deliver' ? this.idOf(event) : undefined,
      state,
      sent: this.sent,
      outputs: outputs.length > 0 ? outputs : undefined,
    };
    this.sent = undefined;
    this.write(line, kind === 'host' ? withErrors : undefined);
  }

  stopped(): void {
    if (this.lines > 0) this.write({ kind: 'stop' });
    this.flush();
  }

  private idOf(message: Message): string | undefined {
    return message.from === this.register ? writeId(message) : this.arriving;
  }

  private write(fields: object, replacer?: typeof withErrors): void {
    if (this.hasFailed) return;
    const at = Math.round((this.origin + performance.now()) * 1000) / 1000;
    const head = `{"incarnation":"${this.incarnation}","n":${this.lines++},"at":${at},`;
    try {
      this.held.push(`${head}${JSON.stringify(fields, replacer).slice(1)}\n`);
    } catch (cause) {
      this.flush();
      return this.fail(cause);
    }
    if (at - this.burst.since > BURST.ms) this.burst = { since: at, lines: 0 };
    if (this.burst.lines++ < BURST.lines) this.flush();
    else this.timer ??= setTimeout(this.flush, BURST.ms);
  }

  private readonly flush = (): void => {
    clearTimeout(this.timer);
    this.timer = undefined;
    try {
      for (const line of this.held.splice(0)) {
        const written = this.settings.record!(line);
        if (written instanceof Promise) written.catch(this.fail);
      }
    } catch (cause) {
      this.fail(cause);
    }
  };

  /** A record with a hole cannot be replayed past it, so the first failure ends the recording. */
  private readonly fail = (cause: unknown): void => {
    if (this.hasFailed) return;
    this.hasFailed = true;
    const message = `The node goes on, but records no more: ${messageOf(cause)}`;
    this.report({ kind: 'callback', message, cause });
  };
}
