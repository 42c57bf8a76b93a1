import type { World } from '../algorithm/property.js';
import type { Step } from '../trace/trace.js';

/** Works out metrics step by step, so a run need not keep its trace. */
export interface Meter<Metrics> {
  /** `messages` is how many were sent before this step. */
  stepped(step: Step, messages: number): void;
  /** `world` is the system after the last step, if the caller has it. */
  metrics(messages: number, world?: World): Metrics;
}

export interface Summary {
  min: number;
  mean: number;
  max: number;
}

/** A metric for people to read. It is left out of a table if it has no value. */
export type Reading = [name: string, value: number | Summary | null | undefined, formula?: string];

export class RunningStats {
  private count = 0;
  private sum = 0;
  private min = Infinity;
  private max = -Infinity;

  add(value: number): void {
    this.count++;
    this.sum += value;
    this.min = Math.min(this.min, value);
    this.max = Math.max(this.max, value);
  }

  summary(): Summary | null {
    const { count, sum, min, max } = this;
    return count > 0 ? { min, mean: sum / count, max } : null;
  }
}
