/**
 * Runs some work once in the next turn of the event loop, however often it is asked for.
 * Unlike a microtask it lets the network in first, and unlike a timer it does not wait.
 */
export class NextTick {
  private cancel: (() => void) | undefined;

  constructor(private readonly work: () => void) {}

  request(): void {
    this.cancel ??= schedule(() => {
      this.cancel = undefined;
      this.work();
    });
  }

  stop(): void {
    this.cancel?.();
    this.cancel = undefined;
  }
}

function schedule(work: () => void): () => void {
  if (typeof setImmediate === 'function') {
    const immediate = setImmediate(work);
    return () => clearImmediate(immediate);
  }
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = () => {
    port1.close();
    work();
  };
  port2.postMessage(null);
  return () => {
    port1.onmessage = null;
    port1.close();
  };
}
