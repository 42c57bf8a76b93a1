export interface Timer {
  readonly delay: number;
  /** On the steady clock. */
  due: number;
  /** On the wall clock, which goes on while a laptop sleeps. Only a deadline has one. */
  readonly wallDue: number;
  ring(): void;
}

/** The longest wait that `setTimeout` takes. */
const WAIT_MAX = 2 ** 31 - 1;

/**
 * The timers of one node. They fire when `catchUp` finds them overdue, and the node calls that
 * before all that it does, so after a pause no lease is used before it has ended.
 */
export class Timers {
  private readonly alarms = new Set<Timer>();
  /** Read before the step that arms a timer, so that a pause within it cannot stretch a lease. */
  private now = performance.now();
  private wallNow = Date.now();
  /** Nothing is due before these. */
  private soonest = Infinity;
  private wallSoonest = Infinity;
  private timeout: ReturnType<typeof setTimeout> | undefined;
  private timeoutDue = Infinity;

  /** `wake` must lead to `catchUp` and then to `sleep`. */
  constructor(private readonly wake: () => void) {}

  /** A deadline ends by whichever clock gets there first. A wait trusts only the steady one. */
  arm(delay: number, kind: 'deadline' | 'wait', ring: () => void): Timer {
    const wallDue = kind === 'deadline' ? this.wallNow + delay : Infinity;
    const alarm = { delay, due: this.now + delay, wallDue, ring };
    this.alarms.add(alarm);
    this.expect(alarm);
    return alarm;
  }

  cancel(alarm: Timer | undefined): void {
    if (alarm) this.alarms.delete(alarm);
  }

  /** Starts a wait again, and makes it longer. */
  extend(alarm: Timer, extra: number): void {
    alarm.due = this.now + alarm.delay + extra;
  }

  catchUp(): void {
    const now = (this.now = performance.now());
    const wallNow = (this.wallNow = Date.now());
    if (now < this.soonest && wallNow < this.wallSoonest) return;
    this.soonest = this.wallSoonest = Infinity;
    const overdue: Timer[] = [];
    for (const alarm of this.alarms) {
      if (alarm.due <= now || alarm.wallDue <= wallNow) overdue.push(alarm);
      else this.expect(alarm);
    }
    // Deadlines first: a node that has lost its lease should not send one more heartbeat.
    const isWait = (alarm: Timer): number => Number(alarm.wallDue === Infinity);
    overdue.sort((a, b) => isWait(a) - isWait(b) || a.due - b.due);
    for (const alarm of overdue) if (this.alarms.delete(alarm)) alarm.ring();
  }

  /** Makes sure of being woken for the next alarm. */
  sleep(): void {
    if (this.soonest >= this.timeoutDue) return;
    clearTimeout(this.timeout);
    this.timeoutDue = this.soonest;
    const wait = Math.min(WAIT_MAX, Math.max(0, Math.ceil(this.soonest - performance.now())));
    this.timeout = setTimeout(() => {
      this.timeoutDue = Infinity;
      this.wake();
    }, wait);
  }

  stop(): void {
    clearTimeout(this.timeout);
    this.alarms.clear();
    this.timeoutDue = -Infinity;
  }

  private expect({ due, wallDue }: Timer): void {
    this.soonest = Math.min(this.soonest, due);
    this.wallSoonest = Math.min(this.wallSoonest, wallDue);
  }
}
