import { FamilyMeters, type FamilyMetrics } from '../../core/families/metrics.js';
import { familyOf, type Algorithm, type Family, type Step, type World } from '../../core/index.js';

/** A measure is null where the run has nothing to measure. Times are virtual. */
export interface Metrics extends FamilyMetrics {
  /** Messages to oneself and a duplicate's copy are not counted. `lost` ones are. */
  messages: { total: number; byType: Record<string, number>; lost: number };
}

/** Works out the metrics step by step, so a run need not keep its trace. */
export class MetricsCollector {
  private readonly families: FamilyMeters;
  private readonly byType = new Map<string, number>();
  private total = 0;
  private lost = 0;

  constructor(family?: Family) {
    this.families = new FamilyMeters(family);
  }

  stepped(step: Step): void {
    this.families.stepped(step, this.total);
    if (step.lost) this.lost += step.lost.length;
    if (!step.sent) return;
    this.total += step.sent.length;
    for (const { message } of step.sent) {
      this.byType.set(message.type, (this.byType.get(message.type) ?? 0) + 1);
    }
  }

  /** `world` is the system after the last step, if the caller has it. */
  metrics(world?: World): Metrics {
    const { total, lost } = this;
    return {
      messages: { total, byType: Object.fromEntries(this.byType), lost },
      ...this.families.metrics(total, world),
    };
  }
}

/** The metrics of a trace's steps, or of its first few. Its family's `answers` need the algorithm. */
export function measure(steps: Iterable<Step>, algorithm?: Algorithm): Metrics {
  const collector = new MetricsCollector(algorithm && familyOf(algorithm));
  for (const step of steps) collector.stepped(step);
  return collector.metrics();
}
