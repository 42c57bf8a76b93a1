/** Notes what a trace does not hold: the contexts, the transitions, and when a property is false. */
import type { Observer } from '../../semantics/index.js';
import type { ReplayOptions, Simulation } from '../../sim/index.js';
import type { Breach } from './branch.js';
import type { Observations } from './timeline.js';

export class Recorder implements Observer, Observations {
  readonly reactions: Observations['reactions'] = [];
  readonly timers: Observations['timers'] = [];
  readonly starts: Observations['starts'] = new Map();
  readonly breaches: Breach[] = [];
  /** The longest delay of any timer so far. */
  longestTimer = 0;
  private ongoing: Breach[] = [];

  /** For a simulation or a replay. The lab plays on, to show what comes of a violation. */
  readonly options: ReplayOptions = {
    observers: [this],
    stopAtViolation: false,
    afterMove: (system) => this.judge(system),
  };

  readonly started: Observer['started'] = (node, _section, snapshot, timers = [], children) => {
    const start = { snapshot, children, timers: timers.map(({ id }) => id) };
    this.starts.set(node, [...(this.starts.get(node) ?? []), start]);
  };

  readonly stepped: Observer['stepped'] = (_step, reaction, timers = []) => {
    this.reactions.push(reaction);
    this.timers.push(timers.map(({ id }) => id));
    for (const { delay } of timers) this.longestTimer = Math.max(this.longestTimer, delay);
  };

  /** To be called between moves. */
  judge(system: Pick<Simulation, 'steps' | 'violations'>): void {
    const position = system.steps.length;
    const byProperty = new Map(
      system.violations().map((violation) => [violation.property, violation]),
    );
    this.ongoing = [...byProperty].map(([property, violation]) => {
      const known = this.ongoing.find((breach) => breach.violation.property === property);
      if (known) return Object.assign(known, { to: position });
      this.breaches.push({ violation, from: position, to: position });
      return this.breaches.at(-1)!;
    });
  }
}
