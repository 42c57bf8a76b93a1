import type { Section } from './instances.js';
import { Timers } from './timers.js';

/** When the messages of a step leave. `later` lets the next turn's messages share their frame. */
export type Sending = 'now' | 'later';

interface StepHooks {
  /** Overdue timers have expired, and nothing else has happened yet. */
  begin(): void;
  changed(section: Section): void;
  end(sending: Sending): void;
  failed(error: unknown): void;
}

/**
 * Runs a node's work one piece at a time, each to completion, and always in one order: overdue
 * timers fire, the work is done, the application hears of the changes, and messages leave.
 */
export class StepLoop {
  readonly timers = new Timers(() => this.run(undefined, 'now'));
  /** What the application has yet to hear of. */
  readonly changed = new Set<Section>();
  /** Work that came up while other work was under way. */
  readonly queue: (() => void)[] = [];
  state: 'new' | 'idle' | 'busy' | 'stopped' = 'new';

  constructor(private readonly hooks: StepHooks) {}

  run(work: (() => void) | undefined, sending: Sending): void {
    if (this.state === 'busy' && work) this.queue.push(work);
    if (this.state !== 'idle') return;
    this.state = 'busy';
    try {
      this.timers.catchUp();
      this.hooks.begin();
      this.drain();
      work?.();
      this.drain();
      if (this.state === 'busy') this.hooks.end(sending);
    } catch (error) {
      this.state = 'stopped';
      this.hooks.failed(error);
    }
    if (this.state === 'busy') this.state = 'idle';
    this.timers.sleep();
  }

  /** Sends the answer to the first thing that `work` queues before it does the rest. */
  runFirstAtOnce(work: () => void): void {
    const { queue } = this;
    if (this.state === 'busy') return void queue.push(work);
    let rest: typeof queue = [];
    this.run(() => {
      work();
      rest = queue.splice(1);
    }, 'now');
    if (rest.length === 0) return;
    queue.push(...rest);
    queueMicrotask(() => this.run(undefined, 'now'));
  }

  stop(): void {
    this.state = 'stopped';
    this.timers.stop();
  }

  private drain(): void {
    const { queue, changed } = this;
    while (queue.length > 0 || changed.size > 0) {
      for (let next = 0; next < queue.length; next++) queue[next]();
      queue.length = 0;
      for (const section of changed) {
        changed.delete(section);
        this.hooks.changed(section);
      }
    }
  }
}
