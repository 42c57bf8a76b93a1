import type { Endpoint } from './endpoint.js';
import { steadyNow } from './link-quality.js';
import { OPEN_NODES } from '../transports/transport.js';

/**
 * Tells all nodes what this one has written to the register. Every client answers a renewal, so in
 * a large group a burst of them would swamp the leader. Of such a burst, only the last is told.
 */
export class RecordBroadcast {
  private pausedUntil = 0;
  private waiting: string | undefined;

  constructor(
    private readonly endpoint: Endpoint,
    private readonly after: (delayMs: number, work: () => void) => void,
  ) {}

  send(text: string): void {
    this.waiting = undefined;
    this.endpoint.send(OPEN_NODES, { kind: 'record', text });
  }

  /** The next renewal is sent no sooner than `pauseMs` after this one. */
  sendRenewal(text: string, pauseMs: number): void {
    const waitMs = this.pausedUntil - steadyNow();
    if (waitMs <= 0) {
      this.pausedUntil = steadyNow() + pauseMs;
      return this.send(text);
    }
    const isArmed = this.waiting !== undefined;
    this.waiting = text;
    if (isArmed) return;
    this.after(waitMs, () => {
      if (this.waiting !== undefined) this.sendRenewal(this.waiting, pauseMs);
    });
  }
}
