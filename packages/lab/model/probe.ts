import type { ProcessMove } from '../../core/index.js';
import type { Simulation } from '../../sim/index.js';
import type { Branch } from './branch.js';
import { systemAt } from './run.js';

/**
 * Finds what can happen next at a position. Only a live system knows, and it cannot go back, so
 * this one follows the user forwards and starts again otherwise, a few steps at a time.
 */
export class Probe {
  private system: Simulation | undefined;
  private position = 0;

  constructor(private readonly branch: Branch) {}

  /** How many steps `movesAt` has to take. */
  distanceTo(position: number): number {
    return position < this.position ? position : position - this.position;
  }

  /** Nothing if more than `stepsMax` steps were needed. Another call goes on from there. */
  movesAt(position: number, stepsMax = Infinity): ProcessMove[] | undefined {
    if (!this.system || position < this.position) this.system = systemAt(this.branch, 0);
    const { system } = this;
    const goal = Math.min(position, system.steps.length + stepsMax);
    while (system.steps.length < goal) {
      const step = this.branch.trace.steps[system.steps.length];
      system.take(step, step.time);
    }
    this.position = goal;
    return goal === position ? system.moves() : undefined;
  }
}
