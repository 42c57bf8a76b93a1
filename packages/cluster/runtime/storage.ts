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
  leased: boolean;
}

export async function loadStored(settings: StorageSettings): Promise<JsonObject | undefined> {
  const { storage, algorithm, leased } = settings;
  const text = await within(LOAD_MS_MAX, storage?.load(), () => {
    throw new QuorateError(`The storage has not loaded within ${LOAD_MS_MAX} ms.`);
  });
  if (text === undefined || text === null) return undefined;
  try {
    const stored = JSON.parse(text.trim()) as JsonObject | null;
    const isSound = (key: string): boolean =>
      leased ? isCount(stored?.[key]) : stored?.[key] !== undefined;
    const missing = algorithm.durable?.find((key) => !isSound(key));
    if (missing) throw new Error(`"${missing}" is missing or damaged`);
    return stored!;
  } catch (cause) {
    // Silently starting without it would let terms and tokens fall.
    throw new QuorateError(
      `join: the text in "storage" is not what "${algorithm.name}" saves (${messageOf(cause)}). ` +
        'Restore it, or remove it to rely on the clock.',
      { cause },
    );
  }
}

/** Saves one value at a time, and skips a value if a newer one is already waiting. */
export class StorageWriter {
  /** Present while the latest value is not yet safe. It never rejects. */
  pending: Promise<void> | undefined;
  /** A save has failed, so nothing that the node has decided since may come out. */
  failed = false;
  /** The save that is under way has taken too long, and the node is silent until it ends. */
  stalled = false;
  private next: string | undefined;

  constructor(
    private readonly storage: Storage,
    private readonly patienceMs: number,
    private readonly onStall: () => void,
    private readonly finished: (error?: QuorateError) => void,
  ) {}

  save(value: JsonObject): void {
    this.next = JSON.stringify(value);
    this.pending ??= Promise.resolve().then(() => this.drain());
  }

  /** Resolves once the latest value is safe, or its save has stalled. */
  async settle(): Promise<void> {
    if (!this.stalled) await within(this.patienceMs, this.pending, () => {});
  }

  private async drain(): Promise<void> {
    let error: QuorateError | undefined;
    try {
      for (let text = this.next; text !== undefined; text = this.next) {
        this.next = undefined;
        const saving = this.storage.save(text);
        await within(this.patienceMs, saving, () => this.stall(saving));
      }
    } catch (cause) {
      this.failed = true;
      error = new QuorateError(`The storage could not save: ${messageOf(cause)}`, { cause });
    }
    this.pending = undefined;
    this.stalled = false;
    this.finished(error);
  }

  private stall(saving: unknown): unknown {
    this.stalled = true;
    this.onStall();
    return saving;
  }
}
