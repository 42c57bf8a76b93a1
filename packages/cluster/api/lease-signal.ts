/**
 * The signal of a holder or a leader. Reading it fires the node's overdue timers first, so after a
 * pause it says `aborted` before the event loop has had a turn.
 */
export class LeaseSignal {
  private controller: AbortController | undefined;
  private why: string | undefined;

  constructor(private readonly catchUp: () => void) {}

  /** Made on first use, because a signal costs as much as a step of the chart. */
  get signal(): AbortSignal {
    if (this.controller) return this.controller.signal;
    const { signal } = (this.controller = new AbortController());
    if (this.why !== undefined) this.tell();
    const current = (key: 'aborted' | 'reason'): unknown => {
      if (this.why === undefined) this.catchUp();
      return Reflect.get(Object.getPrototypeOf(signal), key, signal);
    };
    return Object.defineProperties(signal, {
      aborted: { get: () => current('aborted') },
      reason: { get: () => current('reason') },
      throwIfAborted: {
        value: () => {
          if (current('aborted')) throw current('reason');
        },
      },
    });
  }

  get aborted(): boolean {
    return this.why !== undefined;
  }

  /** Only the first reason counts. */
  abort(why: string): void {
    if (this.why !== undefined) return;
    this.why = why;
    this.tell();
  }

  private tell(): void {
    this.controller?.abort(new DOMException(this.why, 'AbortError'));
  }
}
