import { messageOf, QuorateError, type Algorithm, type JsonObject } from '../../core/index.js';
import { within } from '../deadline.js';
import { isCount } from '../wire/frame.js';

/** A place for one short text that outlives the node. Each node needs its own. */
export interface Storage {
  /** The text that was last saved, or nothing at the first start. */
  load(): string | null | undefined | Promise<string | null | undefined>;
  /** Replaces the text, whole or not at all, and finishes only once it is safe. */
  save(text: string): unknown;
}

const LOAD_MS_MAX = 30_000;

interface StorageSettings {
  storage?: Storage;
  algorithm: Algorithm;
  caller: string;
  durable: readonly string[];
}

export async function loadStored(settings: StorageSettings): Promise<JsonObject | undefined> {
  const { storage, algorithm, caller, durable } = settings;
  const { leases } = algorithm;
  const text = await within(LOAD_MS_MAX, storage?.load(), () => {
    throw new QuorateError(`The storage has not loaded within ${LOAD_MS_MAX} ms.`);
  });
  if (text === undefined || text === null) return undefined;
  try {
    const stored = JSON.parse(text.trim()) as JsonObject | null;
    if (typeof stored !== 'object' || stored === null) throw new Error('it is no object');
    const isSound = (key: string): boolean =>
      leases && caller === 'join' ? isCount(stored[key]) : stored[key] !== undefined;
    const missing = durable.find((key) => !isSound(key));
    if (missing) throw new Error(`"${missing}" is missing or damaged`);
    return stored;
  } catch (cause) {
    // Silently starting without it would let terms and tokens fall.
    throw new QuorateError(
      `${caller}: the text in "storage" is not what "${algorithm.name}" saves (${messageOf(cause)}). ` +
        (leases ? 'Restore it, or remove it to rely on the clock.' : 'Restore it.'),
      { cause },
    );
  }
}

export const STORAGE_STALLED =
  'The storage has not finished a save, and this node waits until it has.';
/** The most messages and callbacks that wait for one save. */
const HELD_MAX = 100_000;

interface WriterListener {
  /** Runs what has waited for a save as one step of the node. */
  run(work: () => void): void;
  stalled(): void;
  failed(error: QuorateError): void;
}

/** A value to save, and what may happen only once it is safe. */
interface Batch {
  value: JsonObject;
  readonly held: (() => void)[];
}

/**
 * Saves one value at a time, and skips a value if a newer one is already waiting. Each save releases
 * what waited for it, so a node that changes all the time still gets its messages out.
 */
export class StorageWriter {
  /** The save that is under way has taken too long, and the node is silent until it ends. */
  stalled = false;
  /** The first is being saved, or is about to be. After a failure it stays for good. */
  private readonly batches: Batch[] = [];
  private saving: Batch | undefined;
  private drained: Promise<void> | undefined;
  private closed = false;

  constructor(
    private readonly storage: Storage,
    private readonly patienceMs: number,
    private readonly listener: WriterListener,
  ) {}

  /** The latest value is not yet safe. */
  get pending(): boolean {
    return this.batches.length > 0;
  }

  save(value: JsonObject): void {
    const last = this.batches.at(-1);
    if (last && last !== this.saving) last.value = value;
    else this.batches.push({ value, held: [] });
    this.drained ??= Promise.resolve().then(() => this.drain());
  }

  /** Runs `work` once the latest value is safe, and never if it cannot be saved. */
  hold(work: () => void): void {
    if (this.batches.at(-1)!.held.push(work) <= HELD_MAX) return;
    throw new QuorateError(`More than ${HELD_MAX} messages are waiting for the storage.`);
  }

  /** Waits for the last save, unless that stalls. None is begun afterwards. */
  async close(): Promise<void> {
    this.closed = true;
    if (!this.stalled) await within(this.patienceMs, this.drained, () => {});
    // A successor may be using the storage by the time that a stalled save ends.
    this.batches.splice(1);
  }

  private async drain(): Promise<void> {
    const { batches, listener } = this;
    while (batches.length > 0) {
      const { value, held } = (this.saving = batches[0]);
      try {
        const saving = this.storage.save(JSON.stringify(value));
        await within(this.patienceMs, saving, () => this.stall(saving));
      } catch (cause) {
        const message = `The storage could not save: ${messageOf(cause)}`;
        return listener.failed(new QuorateError(message, { cause }));
      }
      const release = (): void => {
        batches.shift();
        this.stalled = false;
        for (const work of held) work();
      };
      if (this.closed) release();
      else listener.run(release);
      // The node has failed meanwhile, and runs nothing more.
      if (batches[0] === this.saving) return;
    }
    this.drained = undefined;
  }

  private stall(saving: unknown): unknown {
    this.stalled = true;
    this.listener.run(() => this.listener.stalled());
    return saving;
  }
}
