/** What it means for a property to be true at one moment. */
import {
  conditionOf,
  kindOfProperty,
  QuorateError,
  type Count,
  type Id,
  type JsonObject,
  type MonitorStates,
  type ProcessView,
  type Property,
  type Setup,
  type World,
} from '../../core/index.js';
import { onItsClock } from '../ambient/property-clock.js';
import { historyMonitorOf, toBoolean, type HistoryMonitor, type Rise } from './history.js';
import { Monitors } from './monitors.js';
import { typesHeardFrom } from './seen.js';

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

/** Changes the contexts and messages that a property is shown. */
export type Distortion = <Fields extends JsonObject>(fields: Fields) => Fields;

export const distorted = (view: ProcessView, distort: Distortion | undefined): ProcessView =>
  distort
    ? Object.setPrototypeOf(
        { ...view, context: distort(view.context) },
        Object.getPrototypeOf(view),
      )
    : view;

/** One property in one section. */
export class Claim {
  readonly kind: ReturnType<typeof kindOfProperty>;
  /** It is broken only if it stays false for ever, and not if it is false again and again. */
  readonly recurs: boolean;
  /** Present if it bounds a number of processes. Then `counts` and `allows` judge it. */
  readonly count: Count | undefined;
  private readonly test: ((world: World) => boolean) | undefined;
  private readonly atLeast: number;
  private readonly atMost: number;
  /** The 1st, 2nd, 4th, 8th… question is kept with its answer, to be asked again. */
  private readonly samples: [ask: (distort?: Distortion) => unknown, answer: boolean][] = [];
  private untilSample = 1;
  /** What the property has last thrown, so that it can be told from an error of the checker. */
  thrown: unknown;

  /** If it `seesCrashed`, a crashed process stays in its world, in its last state. */
  constructor(
    readonly property: Property,
    readonly section: number,
    readonly seesCrashed: boolean,
    readonly monitor: HistoryMonitor | undefined,
    isStandalone: boolean,
  ) {
    const condition = conditionOf(property);
    if (typeof condition === 'function')
      this.test = isStandalone ? onItsClock(condition) : condition;
    this.kind = kindOfProperty(property);
    this.recurs = this.kind === 'liveness' && !property.eventually;
    this.count = typeof condition === 'object' ? condition : undefined;
    this.atLeast = this.count?.atLeast ?? 0;
    this.atMost = this.count?.atMost ?? Infinity;
  }

  /** What a process adds to the count. */
  counts(view: ProcessView | undefined): 0 | 1 {
    if (!view || (view.crashed && !this.seesCrashed)) return 0;
    const answer = this.ask(this.count!.of, view);
    if (--this.untilSample === 0) this.sampleCount(view, answer);
    return answer ? 1 : 0;
  }

  allows(total: number): boolean {
    return total >= this.atLeast && total <= this.atMost;
  }

  /** Judges a property that is no count. */
  holdsIn(world: LazyWorld): boolean {
    const { test } = this;
    if (this.property.rising) return !this.riseIn(world).fall;
    if (!test) return this.culpritsIn(world.monitors).length === 0;
    const answer = this.ask(test, world);
    if (--this.untilSample === 0) this.sampleWorld(test, world.asRead(), answer);
    return answer;
  }

  riseIn({ monitors }: World): Rise {
    return monitors[this.monitor!.name] as Rise;
  }

  /** For a `step`, who has taken a wrong one. For a `leadsTo`, who is waiting. */
  culpritsIn(monitors: MonitorStates): readonly Id[] {
    return monitors[this.monitor!.name] as Id[];
  }

  /** Whether it gives the same answers to earlier questions. */
  repeatsAnswers(distort?: Distortion): boolean {
    return this.samples.every(([ask, answer]) => Boolean(ask(distort)) === answer);
  }

  assertPure(): void {
    if (this.repeatsAnswers()) return;
    throw new QuorateError(
      `The property "${this.property.name}" is impure: asked twice about one state, it answered ` +
        'differently. To speak of the history, use a monitor instead of a variable.',
    );
  }

  private ask<Subject>(question: (subject: Subject) => unknown, subject: Subject): boolean {
    try {
      return toBoolean(this.property, question.call(this.count, subject));
    } catch (error) {
      throw (this.thrown = error);
    }
  }

  private sampleCount(view: ProcessView, answer: boolean): void {
    this.sample((distort) => this.count!.of(distorted(view, distort)), answer);
  }

  private sampleWorld(test: (world: World) => boolean, world: World, answer: boolean): void {
    const distortedBy = (distort: Distortion): World => ({
      ...world,
      processes: world.processes.map((view) => distorted(view, distort)),
      messages: world.messages.map((each) => ({ ...each, message: distort(each.message) })),
    });
    this.sample((distort) => test(distort ? distortedBy(distort) : world), answer);
  }

  private sample(ask: (distort?: Distortion) => unknown, answer: boolean): void {
    this.untilSample = 2 ** (this.samples.push([ask, answer]) - 1);
  }
}

/** All that is to be judged in a scenario. */
export interface Specification {
  readonly claims: readonly Claim[];
  readonly monitors: Monitors;
}

const specifications = new WeakMap<Setup, Specification>();

export function specificationOf(setup: Setup): Specification {
  if (!specifications.has(setup)) specifications.set(setup, specify(setup));
  return specifications.get(setup)!;
}

function specify({ algorithm, family, scenario, worlds, properties }: Setup): Specification {
  const isOwn = (property: Property): boolean => algorithm.properties?.includes(property) ?? false;
  const starvation = (scenario.forever ? (family.starvation ?? []) : []).filter(({ name }) =>
    properties.some((property) => property.name === name && family.properties?.includes(property)),
  );
  const all = [...properties, ...starvation];
  const monitors = all.map(historyMonitorOf);
  const claims = worlds.flatMap((section) =>
    all.map((property, nth) => {
      // What a process did before it crashed counts for an algorithm's own `always`, and no other.
      const seesCrashed = property.always !== undefined && isOwn(property);
      return new Claim(property, section, seesCrashed, monitors[nth], !!algorithm.standalone);
    }),
  );
  const ofProperties = monitors.filter((monitor) => monitor !== undefined);
  const heard = typesHeardFrom(algorithm);
  return { claims, monitors: new Monitors(algorithm.monitors ?? {}, ofProperties, heard) };
}
