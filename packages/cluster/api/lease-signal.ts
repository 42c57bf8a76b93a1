/**
 * The signal of a holder or a leader. Reading it fires the node's overdue timers first, so after a
 * pause it says `aborted` before the event loop has had a turn.
 */
export class LeaseSignal {
  private controller: AbortController | undefined;
  private reason: Error | undefined;

  constructor(private readonly catchUp: () => void) {}

  /** Made on first use, because a signal costs as much as a step of the chart. */
  get signal(): AbortSignal {
    if (this.controller) return this.controller.signal;
    const { signal } = (this.controller = new AbortController());
    if (this.reason) this.controller.abort(this.reason);
    const current = (key: 'aborted' | 'reason'): unknown => {
      this.catchUp();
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
    return this.reason !== undefined;
  }

  abort(why: string): void {
    this.reason ??= new DOMException(why, 'AbortError');
    this.controller?.abort(this.reason);
  }
}
