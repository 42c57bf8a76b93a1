import type {
  Id,
  Message,
  MonitorStates,
  ObservedEvent,
  ProcessStep,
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

interface Changed {
  readonly node: number;
  readonly section: number;
  readonly before: ProcessView | undefined;
  event?: Message;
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
  /** If it `recurs`: the step since which it has been false, for each waiting process or else for 0. */
  falseSince = new Map<Id, number>();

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
  private readonly recurring: Tracked[];
  /** For the monitors of properties: the processes that this move has changed. */
  private changed: Changed[] = [];
  /** The last step that each such monitor has heard of, by its name. */
  private readonly lastSteps = new Map<string, ProcessStep>();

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
    this.recurring = this.byKind.liveness.filter(({ claim }) => claim.recurs);
  }

  get hasRecurring(): boolean {
    return this.recurring.length > 0;
  }

  /** A machine has taken an event. Only the first of a move counts. */
  noteEvent(node: number, section: number, event: Message): void {
    if (this.monitors.ofProperties.length === 0) return;
    for (const world of this.setup.worldsOf(section)) this.changeOf(node, world).event ??= event;
  }

  /** A process has changed. */
  update(node: number, section: number, view: ProcessView | undefined): void {
    const follows = this.monitors.ofProperties.length > 0;
    if (follows && !view?.crashed) this.changeOf(node, section);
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
  judge(steps = 0): Claim | undefined {
    if (this.changed.length > 0) this.observeChanges();
    for (const tracked of this.recurring) this.follow(tracked, steps);
    for (const tracked of this.byKind.reachability) tracked.witnessed ||= this.holds(tracked);
    return this.firstFalse(this.byKind.safety);
  }

  /** The safety properties that are false at present. */
  broken(): Claim[] {
    return this.byKind.safety.filter((tracked) => !this.holds(tracked)).map(({ claim }) => claim);
  }

  /**
   * A liveness property that is false at present. One that need only be true again and again must
   * also have been false ever since the given step.
   */
  unmet(since = Infinity): Claim | undefined {
    return this.byKind.liveness.find((tracked) =>
      tracked.claim.recurs ? this.culprits(tracked, since).length > 0 : !this.holds(tracked),
    )?.claim;
  }

  /** The first that `recurs` and has been false since that step, and for a `leadsTo` who has waited. */
  starved(since: number): { claim: Claim; ids: Id[] } | undefined {
    const tracked = this.recurring.find((each) => this.culprits(each, since).length > 0);
    return tracked && { claim: tracked.claim, ids: this.culprits(tracked, since) };
  }

  /** The step that has broken a `step` property. */
  wrongStep({ property, monitor }: Claim): ProcessStep | undefined {
    return property.step && this.lastSteps.get(monitor!.name);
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

  private changeOf(node: number, section: number): Changed {
    let change = this.changed.find((each) => each.node === node && each.section === section);
    if (!change) this.changed.push((change = { node, section, before: this.views[section][node] }));
    return change;
  }

  private observeChanges(): void {
    for (const { node, section, before, event } of this.changed.splice(0)) {
      const after = this.views[section][node];
      const heard = after ? this.monitors.ofChange({ before, after, event }) : [];
      for (const { type } of heard)
        this.lastSteps.set(type, { before, after, event } as ProcessStep);
      this.observe(section, heard);
    }
  }

  private follow(tracked: Tracked, steps: number): void {
    const { claim, falseSince } = tracked;
    const states = this.states[claim.section];
    if (claim.monitor && tracked.monitors === states) return;
    const holds = this.holds(tracked);
    const ids = claim.monitor ? claim.culpritsIn(states) : holds ? [] : [0];
    tracked.falseSince = new Map(ids.map((id) => [id, falseSince.get(id) ?? steps]));
  }

  private culprits({ falseSince }: Tracked, since: number): Id[] {
    return [...falseSince.keys()].filter((id) => falseSince.get(id)! <= since);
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
