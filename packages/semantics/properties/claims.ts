/** What it means for a property to be true at one moment. */
import {
  conditionOf,
  QuorateError,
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
  private views: readonly ProcessView[] | undefined;
  private inFlight: World['messages'] | undefined;

  constructor(
    readonly members: readonly Id[],
    readonly monitors: MonitorStates,
    protected readonly withCrashed: boolean,
  ) {}

  get processes(): readonly ProcessView[] {
    return (this.views ??= this.listProcesses().filter(
      (view): view is ProcessView => view !== undefined && (this.withCrashed || !view.crashed),
    ));
  }

  get messages(): World['messages'] {
    return (this.inFlight ??= this.listMessages());
  }

  /** A property has looked at more than the monitors. */
  get wasInspected(): boolean {
    return this.views !== undefined || this.inFlight !== undefined;
  }

  /** The parts that have been read so far, which stay as they are when the system moves on. */
  asRead(): World {
    return {
      members: this.members,
      monitors: this.monitors,
      processes: this.views ?? [],
      messages: this.inFlight ?? [],
    };
  }

  /** A process that has never started has no view. */
  protected abstract listProcesses(): readonly (ProcessView | undefined)[];
  protected abstract listMessages(): World['messages'];
}

/** One property in one section. */
export class Claim {
  readonly kind: 'safety' | 'liveness' | 'reachability';
  /** Present if it bounds a number of processes. Then `counts` and `allows` judge it. */
  readonly count: Count | undefined;
  private readonly atLeast: number;
  private readonly atMost: number;
  /** The 1st, 2nd, 4th, 8th… question is kept with its answer, to be asked again. */
  private readonly samples: [ask: () => unknown, answer: boolean][] = [];
  private untilSample = 1;

  /** If it `seesCrashed`, a crashed process stays in its world, in its last state. */
  constructor(
    readonly property: Property,
    readonly section: number,
    readonly seesCrashed: boolean,
  ) {
    const condition = conditionOf(property);
    this.kind = property.eventually ? 'liveness' : property.sometimes ? 'reachability' : 'safety';
    this.count = typeof condition === 'object' ? condition : undefined;
    this.atLeast = this.count?.atLeast ?? 0;
    this.atMost = this.count?.atMost ?? Infinity;
  }

  /** What a process adds to the count. */
  counts(view: ProcessView | undefined): 0 | 1 {
    if (!view || (view.crashed && !this.seesCrashed)) return 0;
    const answer = this.toBoolean(this.count!.of(view));
    if (--this.untilSample === 0) this.sampleCount(view, answer);
    return answer ? 1 : 0;
  }

  allows(total: number): boolean {
    return total >= this.atLeast && total <= this.atMost;
  }

  /** Judges a property that is no count. */
  holdsIn(world: LazyWorld): boolean {
    const test = conditionOf(this.property) as ((world: World) => boolean) | undefined;
    if (!test) return !this.riseIn(world).fall;
    const answer = this.toBoolean(test(world));
    if (--this.untilSample === 0) this.sample(test.bind(undefined, world.asRead()), answer);
    return answer;
  }

  riseIn({ monitors }: World): Rise {
    return monitors[riseName(this.property)] as Rise;
  }

  /** Refuses a property that now gives another answer to an earlier question. */
  assertPure(): void {
    if (this.samples.every(([ask, answer]) => Boolean(ask()) === answer)) return;
    throw new QuorateError(
      `The property "${this.property.name}" is impure: asked twice about one state, it answered ` +
        'differently. To speak of the history, use a monitor instead of a variable.',
    );
  }

  private sampleCount(view: ProcessView, answer: boolean): void {
    this.sample(() => this.count!.of(view), answer);
  }

  private sample(ask: () => unknown, answer: boolean): void {
    this.untilSample = 2 ** (this.samples.push([ask, answer]) - 1);
  }

  private toBoolean(answer: unknown): boolean {
    if (typeof answer === 'boolean') return answer;
    if (typeof (answer as PromiseLike<unknown>)?.then !== 'function') return Boolean(answer);
    throw new QuorateError(
      `The property "${this.property.name}" gives a promise, but must answer at once.`,
    );
  }
}

/** All that is to be judged in a scenario. */
export interface Specification {
  readonly claims: readonly Claim[];
  readonly monitors: Monitors;
}

const specifications = new WeakMap<Setup, Specification>();

/** What a process did before it crashed still counts for an algorithm's own `always`, and for nothing else. */
export function specificationOf(setup: Setup): Specification {
  if (!specifications.has(setup)) {
    const seesCrashed = (property: Property): boolean =>
      property.always !== undefined && (setup.algorithm.properties?.includes(property) ?? false);
    const claims = setup.worlds.flatMap((section) =>
      setup.properties.map((property) => new Claim(property, section, seesCrashed(property))),
    );
    specifications.set(setup, { claims, monitors: new Monitors(setup) });
  }
  return specifications.get(setup)!;
}
