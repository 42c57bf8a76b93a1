import { NextTick } from '../next-tick.js';

export interface Timer {
  readonly delay: number;
  /** On the steady clock. */
  due: number;
  /** On the wall clock, which goes on while a laptop sleeps. Only a deadline has one. */
  readonly wallDue: number;
  expire(due: number): void;
}

/** The longest wait that `setTimeout` takes. */
const WAIT_MAX = 2 ** 31 - 1;

/**
 * The timers of one node. They fire when `catchUp` finds them overdue, and the node calls that
 * before all that it does, so after a pause no lease is used before it has ended. The process
 * decides in which order the chart hears of them.
 */
export class Timers {
  private readonly timers = new Set<Timer>();
  /** Read before the step that arms a timer, so that a pause within it cannot stretch a lease. */
  private now = performance.now();
  private wallNow = Date.now();
  /** Nothing is due before these. */
  private soonest = Infinity;
  private wallSoonest = Infinity;
  private timeout: ReturnType<typeof setTimeout> | undefined;
  private timeoutDue = Infinity;
  /**
   * In a hidden tab, a timeout that was set from within another may fire only once a minute. One
   * that was set from within a message fires within a second.
   */
  private readonly viaMessage = 'document' in globalThis && new NextTick(() => this.setTimeout());

  /** `wake` must lead to `catchUp` and then to `sleep`. */
  constructor(private readonly wake: () => void) {}

  /** A deadline ends by whichever clock gets there first. A wait trusts only the steady one. */
  arm(delay: number, kind: 'deadline' | 'wait', expire: Timer['expire']): Timer {
    const wallDue = kind === 'deadline' ? this.wallNow + delay : Infinity;
    const timer = { delay, due: this.now + delay, wallDue, expire };
    this.timers.add(timer);
    this.expect(timer);
    return timer;
  }

  cancel(timer: Timer | undefined): void {
    if (timer) this.timers.delete(timer);
  }

  /** Starts a wait again, and makes it longer. */
  extend(timer: Timer, extra: number): void {
    timer.due = this.now + timer.delay + extra;
  }

  catchUp(): void {
    const now = (this.now = performance.now());
    const wallNow = (this.wallNow = Date.now());
    if (now < this.soonest && wallNow < this.wallSoonest) return;
    this.soonest = this.wallSoonest = Infinity;
    const overdue: Timer[] = [];
    for (const timer of this.timers) {
      if (timer.due <= now || timer.wallDue <= wallNow) overdue.push(timer);
      else this.expect(timer);
    }
    for (const timer of overdue) if (this.timers.delete(timer)) timer.expire(timer.due);
  }

  /** Makes sure of being woken for the next timer. */
  sleep(): void {
    if (this.soonest >= this.timeoutDue) return;
    this.timeoutDue = this.soonest;
    if (this.viaMessage) this.viaMessage.request();
    else this.setTimeout();
  }

  stop(): void {
    clearTimeout(this.timeout);
    if (this.viaMessage) this.viaMessage.stop();
    this.timers.clear();
    this.timeoutDue = -Infinity;
  }

  private setTimeout(): void {
    clearTimeout(this.timeout);
    const wait = Math.min(WAIT_MAX, Math.max(0, Math.ceil(this.timeoutDue - performance.now())));
    this.timeout = setTimeout(() => {
      this.timeoutDue = Infinity;
      this.wake();
    }, wait);
  }

  private expect({ due, wallDue }: Timer): void {
    this.soonest = Math.min(this.soonest, due);
    this.wallSoonest = Math.min(this.wallSoonest, wallDue);
  }
}
