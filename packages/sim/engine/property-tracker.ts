import type {
  Id,
  MonitorStates,
  ObservedEvent,
  ProcessView,
  Property,
  Setup,
  World,
} from '../../core/index.js';
import { LazyWorld, specificationOf, type Claim, type Monitors } from '../../semantics/index.js';

type Views = (ProcessView | undefined)[];

class RunWorld extends LazyWorld {
  constructor(
    members: readonly Id[],
    monitors: MonitorStates,
    withCrashed: boolean,
    private readonly all: Views,
    protected readonly listMessages: () => World['messages'],
  ) {
    super(members, monitors, withCrashed);
  }

  protected listProcesses(): Views {
    return this.all;
  }
}

/** One claim, followed through a run. */
class Tracked {
  witnessed = false;
  /** For a count: what each process adds to it, and the sum. */
  readonly counted: number[] = [];
  total = 0;
  /** For a property that read only the monitors: their states then, and its answer. */
  monitors: MonitorStates | undefined;
  answer = true;

  constructor(readonly claim: Claim) {}
}

/** Judges the properties after every move, in constant time for counts and for monitors. */
export class PropertyTracker {
  readonly monitors: Monitors;
  /** These three are by section. */
  private readonly views: Views[];
  private readonly states: MonitorStates[];
  private readonly counts: Tracked[][];
  private readonly byKind: Record<Claim['kind'], Tracked[]> = {
    safety: [],
    liveness: [],
    reachability: [],
  };
  /** For `rising` properties: the processes that this move has changed, and their views before it. */
  private changed: { node: number; section: number; before: ProcessView | undefined }[] = [];

  constructor(
    private readonly setup: Setup,
    private readonly messagesIn: (section: number) => World['messages'],
  ) {
    const { claims, monitors } = specificationOf(setup);
    this.monitors = monitors;
    this.views = setup.sections.map(() => setup.members.map(() => undefined));
    this.states = setup.sections.map(() => monitors.initial);
    this.counts = setup.sections.map(() => []);
    for (const claim of claims) {
      const tracked = new Tracked(claim);
      this.byKind[claim.kind].push(tracked);
      if (claim.count) this.counts[claim.section].push(tracked);
    }
  }

  /** A process has changed. */
  update(node: number, section: number, view: ProcessView | undefined): void {
    if (this.monitors.rising.length > 0) this.noteChange(node, section, view);
    this.views[section][node] = view;
    for (const tracked of this.counts[section]) {
      if (tracked.witnessed) continue;
      const counted = tracked.claim.counts(view);
      tracked.total += counted - (tracked.counted[node] ?? 0);
      tracked.counted[node] = counted;
    }
  }

  observe(section: number, events: readonly ObservedEvent[]): void {
    for (const event of events)
      this.states[section] = this.monitors.observe(this.states[section], event);
  }

  /** Ends a move, and returns the first safety property that is false after it. */
  judge(): Claim | undefined {
    if (this.changed.length > 0) {
      for (const { node, section, before } of this.changed.splice(0)) {
        this.observe(section, this.monitors.ofChange(before, this.views[section][node]));
      }
    }
    for (const tracked of this.byKind.reachability) tracked.witnessed ||= this.holds(tracked);
    return this.firstFalse(this.byKind.safety);
  }

  /** The safety properties that are false at present. */
  broken(): Claim[] {
    return this.byKind.safety.filter((tracked) => !this.holds(tracked)).map(({ claim }) => claim);
  }

  /** A liveness property that is false at present. */
  unmet(): Claim | undefined {
    return this.firstFalse(this.byKind.liveness);
  }

  /** The `sometimes` properties that have been true. */
  witnessed(): Property[] {
    return this.byKind.reachability
      .filter(({ witnessed }) => witnessed)
      .map(({ claim }) => claim.property);
  }

  world(section: number, withCrashed = false): LazyWorld {
    const messages = (): World['messages'] => this.messagesIn(section);
    return new RunWorld(
      this.setup.members,
      this.states[section],
      withCrashed,
      this.views[section],
      messages,
    );
  }

  private noteChange(node: number, section: number, view: ProcessView | undefined): void {
    // After a crash, whatever the process shows next is new.
    const known = this.changed.find((change) => change.node === node && change.section === section);
    if (!known)
      this.changed.push({
        node,
        section,
        before: view?.crashed ? undefined : this.views[section][node],
      });
  }

  private firstFalse(all: Tracked[]): Claim | undefined {
    for (const tracked of all) if (!this.holds(tracked)) return tracked.claim;
    return undefined;
  }

  private holds(tracked: Tracked): boolean {
    const { claim } = tracked;
    if (claim.count) return claim.allows(tracked.total);
    if (tracked.monitors !== this.states[claim.section]) {
      const world = this.world(claim.section, claim.seesCrashed);
      tracked.answer = claim.holdsIn(world);
      tracked.monitors = world.wasInspected ? undefined : world.monitors;
    }
    return tracked.answer;
  }
}
