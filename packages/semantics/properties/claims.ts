/** What it means for a property to be true at one moment. */
import {
  conditionOf,
  type Count,
  type Id,
  type MonitorStates,
  type ProcessView,
  type Property,
  type Setup,
  type World,
} from '../../core/index.js';
import { Monitors, riseName, type Rise } from './monitors.js';

/** A world whose parts are built only when a property asks for them. */
export abstract class LazyWorld implements World {
  /** A property has looked at more than the monitors. */
  wasInspected = false;
  private views: readonly ProcessView[] | undefined;

  constructor(
    readonly members: readonly Id[],
    readonly monitors: MonitorStates,
  ) {}

  get processes(): readonly ProcessView[] {
    this.wasInspected = true;
    return (this.views ??= this.listProcesses());
  }

  get messages(): World['messages'] {
    this.wasInspected = true;
    return this.listMessages();
  }

  protected abstract listProcesses(): readonly ProcessView[];
  protected abstract listMessages(): World['messages'];
}

/** One property in one section. */
export class Claim {
  readonly kind: 'safety' | 'liveness' | 'reachability';
  /** Present if it bounds a number of processes. Then `counts` and `allows` judge it. */
  readonly count: Count | undefined;
  private readonly atLeast: number;
  private readonly atMost: number;

  constructor(
    readonly property: Property,
    readonly section: number,
  ) {
    const condition = conditionOf(property);
    this.kind = property.eventually ? 'liveness' : property.sometimes ? 'reachability' : 'safety';
    this.count = typeof condition === 'object' ? condition : undefined;
    this.atLeast = this.count?.atLeast ?? 0;
    this.atMost = this.count?.atMost ?? Infinity;
  }

  /** What a process adds to the count. */
  counts(view: ProcessView | undefined): 0 | 1 {
    return view && this.count!.of(view) ? 1 : 0;
  }

  allows(total: number): boolean {
    return total >= this.atLeast && total <= this.atMost;
  }

  /** Judges a property that is no count. */
  holdsIn(world: World): boolean {
    const test = conditionOf(this.property) as ((world: World) => boolean) | undefined;
    return test ? test(world) : !this.riseIn(world).fall;
  }

  riseIn({ monitors }: World): Rise {
    return monitors[riseName(this.property)] as Rise;
  }
}

/** All that is to be judged in a scenario. */
export interface Specification {
  readonly claims: readonly Claim[];
  readonly monitors: Monitors;
}

const specifications = new WeakMap<Setup, Specification>();

export function specificationOf(setup: Setup): Specification {
  if (!specifications.has(setup)) {
    const claims = setup.worlds.flatMap((section) =>
      setup.properties.map((property) => new Claim(property, section)),
    );
    specifications.set(setup, { claims, monitors: new Monitors(setup) });
  }
  return specifications.get(setup)!;
}
