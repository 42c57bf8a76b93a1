import {
  admits,
  conditionOf,
  type Count,
  type ProcessView,
  type Property,
  type Setup,
  type World,
} from '../../core/index.js';

/** One property, followed through a run in one section. */
class Watch {
  witnessed = false;
  /** The values of a `rising` property that came out of order. */
  descent: { from: number; to: number; node: number } | undefined;
  private readonly count: Count | undefined;
  private readonly test: ((world: World) => boolean) | undefined;
  /** What each process last showed: a count's 0 or 1, or a rising value. */
  private readonly shown: (number | undefined)[] = [];
  private total = 0;
  private highest = -Infinity;

  constructor(
    readonly property: Property,
    readonly section: number,
  ) {
    const condition = conditionOf(property);
    this.count = typeof condition === 'object' ? condition : undefined;
    this.test = typeof condition === 'function' ? condition : undefined;
  }

  note(node: number, view: ProcessView | undefined): void {
    if (this.count) {
      const passes = view && this.count.of(view) ? 1 : 0;
      this.total += passes - (this.shown[node] ?? 0);
      this.shown[node] = passes;
    } else if (!this.test) {
      const value = view && this.property.rising!(view);
      if (value !== undefined && value !== this.shown[node]) {
        if (value <= this.highest) this.descent ??= { from: this.highest, to: value, node };
        this.highest = value;
      }
      this.shown[node] = value;
    }
  }

  holds(worldOf: (section: number) => World): boolean {
    if (this.count) return admits(this.count, this.total);
    return this.test ? this.test(worldOf(this.section)) : !this.descent;
  }
}

export type Breach = Pick<Watch, 'property' | 'section' | 'descent'>;

/** Judges the properties at every step, in constant time for those that count. */
export class Judge {
  /** By section. */
  private readonly watches: Watch[][];
  private readonly safety: Watch[] = [];
  private readonly liveness: Watch[] = [];
  private readonly hopes: Watch[] = [];

  constructor(
    { properties, sections }: Setup,
    private readonly worldOf: (section: number) => World,
  ) {
    this.watches = sections.map((_, section) =>
      properties.map((property) => {
        const watch = new Watch(property, section);
        const { eventually, sometimes } = property;
        (eventually ? this.liveness : sometimes ? this.hopes : this.safety).push(watch);
        return watch;
      }),
    );
  }

  /** A process has changed. A crashed one has no view. */
  note(node: number, section: number, view: ProcessView | undefined): void {
    for (const watch of this.watches[section]) if (!watch.witnessed) watch.note(node, view);
  }

  /** Looks at the present moment, and returns the safety property that it breaks. */
  inspect(): Breach | undefined {
    for (const watch of this.hopes) watch.witnessed ||= watch.holds(this.worldOf);
    return this.firstFalse(this.safety);
  }

  /** A liveness property that is false at present. */
  unmet(): Breach | undefined {
    return this.firstFalse(this.liveness);
  }

  /** The `sometimes` properties that have been true. */
  witnessed(): Property[] {
    return this.hopes.filter((watch) => watch.witnessed).map((watch) => watch.property);
  }

  private firstFalse(watches: Watch[]): Watch | undefined {
    for (const watch of watches) if (!watch.holds(this.worldOf)) return watch;
    return undefined;
  }
}
