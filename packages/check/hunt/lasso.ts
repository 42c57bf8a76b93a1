/** Shows that a run which does not end never will: it comes back to the very state that it was in. */
import type { Step, Violation } from '../../core/index.js';
import { isFault, type Scheduler } from '../../sim/index.js';
import { exactJson } from '../cache/exact-json.js';
import type { TransitionCache } from '../cache/transition-cache.js';

/**
 * The state includes the time that everything pending has left. So if time has passed in between, all
 * that was pending has happened, and the cycle is fair once each draw in it has had all its values.
 */
export class Lasso {
  /** Where each state was first seen since the last fault. */
  private readonly seen = new Map<string, { step: number; time: number }>();
  /** By draw and local state: the last step at which each value came. */
  private readonly draws = new Map<string, { below: number; steps: Map<unknown, number> }>();
  private read = 0;

  constructor(
    private readonly run: Scheduler,
    private readonly steps: readonly Step[],
    private readonly cache: TransitionCache,
  ) {}

  /** Call it after each move. */
  close(): Violation | undefined {
    const { run, steps, seen } = this;
    if (steps.slice(this.read).some(isAccident)) seen.clear();
    this.read = steps.length;
    const key = this.state();
    const first = seen.get(key);
    const claim = first && first.time < run.engine.now && run.engine.properties.unmet(first.step);
    if (claim && this.drawsAreFairSince(first.step))
      return { ...run.explain(claim), cycleStart: first.step };
    if (!first) seen.set(key, { step: steps.length, time: run.engine.now });
    this.noteNextDraw();
    return undefined;
  }

  private noteNextDraw(): void {
    const next = this.run.next();
    if (next?.kind !== 'host' || next.below === undefined) return;
    const key = `${this.process(next.node)} ${next.event.name}`;
    if (!this.draws.has(key)) this.draws.set(key, { below: next.below, steps: new Map() });
    this.draws.get(key)!.steps.set(next.event.value, this.steps.length);
  }

  private drawsAreFairSince(start: number): boolean {
    return [...this.draws.values()].every(({ below, steps }) =>
      [0, below].includes([...steps.values()].filter((step) => step >= start).length),
    );
  }

  private state(): string {
    const { queue, nodes, now, properties, setup } = this.run.engine;
    return exactJson([
      nodes.map(({ index }) => this.process(index)),
      setup.worlds.map((section) => properties.world(section).monitors),
      queue
        .list()
        .map((item) => [
          Math.round((item.time - now) * 1000),
          item.kind === 'fault' ? item.kind : [item.kind, item.node, item.section, item.event],
        ]),
    ]);
  }

  private process(index: number): string {
    const { id, process } = this.run.engine.nodes[index];
    const locals = process.locals.map((local) => this.cache.internLocal(id, local).id);
    return `${id} ${process.status} ${process.operationsDone} ${process.suspects} ${locals}`;
  }
}

const isAccident = (step: Step): boolean =>
  isFault(step) || step.kind === 'loss' || step.kind === 'duplicate' || 'early' in step;
