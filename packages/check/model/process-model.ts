import {
  QuorateError,
  type JsonObject,
  type ProcessView,
  type Setup,
  type Enablement,
} from '../../core/index.js';
import { Host } from '../../semantics/index.js';
import { Change } from './change.js';
import type { Edge, Edges } from './transitions.js';
import { Inboxes } from './inboxes.js';
import { exact, type Allowance } from '../limits.js';
import type { Memo } from '../cache/transition-cache.js';
import { BEYOND, KIND } from './successors.js';
import { PairMap } from '../collections/pair-map.js';
import { copyOf, DOWN, keyOf, type Phase, type Situation, type TimerKind } from './phase.js';
import type { SleepBits } from '../reduction/sleep-sets.js';
import type { Verdicts } from './properties.js';

/** What the sites of one model share. */
export interface Commons {
  readonly setup: Setup;
  readonly memo: Memo;
  readonly edges: Edges;
  readonly allowance: Allowance;
  readonly sites: readonly Site[];
  readonly sleepBits: SleepBits;
  readonly verdicts: Verdicts;
  readonly bounds: readonly (readonly [key: string, max: number])[];
  readonly punctual: boolean;
  /** Some process has armed a timer, so time matters. */
  timed: boolean;
  /** The bounds that have cut the search short. */
  readonly exceeded: Set<string>;
}

const OUTCOMES_MAX = 10_000;
const BYTES = { phase: 500, edge: 16, namedEdge: 200 } as const;

/** One process of a model: numbers its phases, and works out each of its moves once. */
export class Site {
  readonly host: Host;
  readonly phases: Phase[] = [];
  /** The receipts and own moves found so far. */
  readonly edges: Edge[] = [];
  readonly inboxes: Inboxes;
  readonly timers: TimerKind[] = [];
  private readonly ids = new Map<string | number, Phase>();
  private readonly receipts: PairMap;

  /** Each job done advances the stage by `weight`. */
  constructor(
    private readonly commons: Commons,
    readonly index: number,
    private readonly weight: number,
  ) {
    const { setup, allowance } = commons;
    this.host = new Host(setup.algorithm.machine, setup.inputOf(index));
    this.inboxes = new Inboxes(setup.scenario, commons.punctual, allowance, (channel) =>
      commons.sleepBits.of(index, channel),
    );
    this.receipts = new PairMap(allowance);
    this.intern(DOWN);
  }

  receive(phase: Phase, letter: number): Edge {
    const known = this.receipts.get(phase.id, letter);
    if (known >= 0) return known;
    const { section, event } = this.inboxes.letters[letter];
    const edge = this.edge(phase, KIND.deliver, letter, (change) => change.give(section, event));
    this.receipts.set(phase.id, letter, edge);
    this.edges.push(edge);
    return edge;
  }

  /** What the process can do with no message: its draw, or else its job, `ready` and due timers. */
  ownMoves(phase: Phase): readonly Edge[] {
    if (!phase.own) this.edges.push(...(phase.own = exact(this.learnOwnMoves(phase))));
    return phase.own;
  }

  start(phase: Phase, silent: readonly number[], input: JsonObject): Edge {
    return this.named(phase, JSON.stringify([silent, input]), (c) => c.start(silent, input));
  }

  detect(phase: Phase, other: number, silent: boolean): Edge {
    return this.named(phase, `detect ${other} ${silent}`, (c) => c.detect(other, silent));
  }

  noteReturns(phase: Phase, returned: readonly number[]): Edge {
    return this.named(phase, `returned ${returned}`, ({ now }) => (now.returned = returned));
  }

  fireEarly(phase: Phase, timer: number): Edge {
    return this.named(phase, `early ${timer}`, (change) => change.fire(timer));
  }

  crash(phase: Phase): Edge {
    return this.named(phase, 'crash', (change) => change.crash());
  }

  pause(phase: Phase): Edge {
    return this.named(phase, 'pause', ({ now }) => (now.status = 'paused'));
  }

  /** The phase one tick later. A paused process's timers wait at 0. */
  tick(phase: Phase): number {
    if (phase.ticked < 0) {
      const later = copyOf(phase);
      later.countdowns = phase.countdowns.map((c) => ({ ...c, ticks: Math.max(0, c.ticks - 1) }));
      phase.ticked = this.intern(later).id;
    }
    return phase.ticked;
  }

  /** Nothing, while it is crashed. */
  view({ locals, status }: Phase, section: number): ProcessView | undefined {
    if (status === 'crashed') return undefined;
    const { value, tags, context } = locals[section].snapshot;
    return { id: this.host.input.id, state: value, tags, context, paused: status === 'paused' };
  }

  /** Whether the application does its next job now. Nothing, if it has none left. */
  turn({ jobsDone, locals }: Readonly<Situation>): Enablement | undefined {
    const { setup } = this.commons;
    const job = setup.jobs[this.index][jobsDone];
    const tags = job && locals.map(({ snapshot }) => snapshot.tags);
    return job && setup.turnOf(job, tags);
  }

  timerNumber(wanted: TimerKind): number {
    const known = this.timers.findIndex(
      ({ id, section, event }) =>
        id === wanted.id && section === wanted.section && event === wanted.event,
    );
    return known >= 0 ? known : this.timers.push(wanted) - 1;
  }

  private learnOwnMoves(phase: Phase): Edge[] {
    const edges: Edge[] = [];
    const add = (kind: number, detail: number, make: (change: Change) => void): void =>
      void edges.push(this.edge(phase, kind, detail, make));
    if (phase.status === 'paused') add(KIND.resume, 0, (change) => change.resume());
    if (phase.status !== 'up') return edges;
    if (phase.draws.length > 0) {
      const outcomes = this.outcomes(phase.draws[0]);
      for (let value = 0; value < outcomes; value++) {
        add(KIND.draw, value, (change) => change.answerDraw(value));
      }
      return edges;
    }
    if (this.turn(phase) === 'go') add(KIND.application, 0, (change) => change.doJob());
    if (phase.awaitsReady) add(KIND.ready, 0, (change) => change.ready());
    for (const { timer, ticks } of phase.countdowns) {
      if (ticks === 0) add(KIND.timeout, timer, (change) => change.fire(timer));
    }
    return edges;
  }

  /** How many values of a draw are tried. A bound of the same name caps it. */
  private outcomes({ name, below }: { name: string; below: number }): number {
    const [, max = Infinity] = this.commons.bounds.find(([key]) => key === name) ?? [];
    if (max + 1 < below) this.commons.exceeded.add(name);
    if (Math.min(max + 1, below) <= OUTCOMES_MAX) return Math.min(max + 1, below);
    throw new QuorateError(
      `The draw "${name}" has ${below} outcomes, and the checker tries at most ${OUTCOMES_MAX}. ` +
        `Give the algorithm \`bounds: { ${name}: 1 }\` to try only 0 and 1.`,
    );
  }

  /** An edge that the surroundings cause, remembered by name. */
  private named(phase: Phase, name: string, make: (change: Change) => void): Edge {
    let edge = (phase.others ??= new Map()).get(name);
    if (edge === undefined) {
      this.commons.allowance.keepObjects(BYTES.namedEdge);
      phase.others.set(name, (edge = this.edge(phase, -1, 0, make)));
    }
    return edge;
  }

  private edge(from: Phase, kind: number, detail: number, make: (change: Change) => void): Edge {
    const { commons } = this;
    const change = new Change(commons, this, from);
    make(change);
    const { now, sends } = change;
    commons.allowance.keepObjects(BYTES.edge);
    const next = this.intern(now);
    const advance = next.beyond ? BEYOND : (now.jobsDone - from.jobsDone) * this.weight;
    const bit = this.bitOf(kind, detail, advance);
    const unheard = kind === KIND.deliver && sends.length === 0 && advance === 0;
    const silent = unheard && commons.verdicts.countAlike(this.index, from.id, next.id);
    return commons.edges.add({
      kind,
      detail,
      advance,
      bit,
      from: from.id,
      next: next.id,
      silent,
      sends,
    });
  }

  private bitOf(kind: number, detail: number, advance: number): number {
    const { sleepBits } = this.commons;
    if (advance !== 0) {
      // Only a single job is sure to advance the stage less than any job of a later process.
      const plain = kind === KIND.application && advance === this.weight;
      return plain ? sleepBits.of(this.index, 'job') : 0;
    }
    if (kind < 0 || kind === KIND.resume) return 0;
    return kind === KIND.deliver
      ? this.inboxes.letters[detail].bit
      : sleepBits.of(this.index, `${kind} ${detail}`);
  }

  private intern(situation: Readonly<Situation>): Phase {
    const key = keyOf(situation);
    const known = this.ids.get(key);
    if (known) return known;
    this.commons.allowance.keepObjects(
      BYTES.phase + (typeof key === 'string' ? 8 * key.length : 0),
    );
    const { status, awaitsReady, draws } = situation;
    const phase: Phase = {
      id: this.phases.length,
      listens: status === 'up' && !awaitsReady && draws.length === 0,
      beyond: this.isBeyond(situation),
      own: undefined,
      others: undefined,
      ticked: -1,
      status,
      locals: situation.locals,
      stored: situation.stored,
      jobsDone: situation.jobsDone,
      awaitsReady,
      draws,
      countdowns: situation.countdowns,
      suspects: situation.suspects,
      returned: situation.returned,
    };
    this.ids.set(key, phase);
    this.phases.push(phase);
    return phase;
  }

  private isBeyond({ locals }: Readonly<Situation>): boolean {
    const { bounds, exceeded } = this.commons;
    const passed = bounds.find(([key, max]) => locals.some((k) => k.snapshot.context[key] > max));
    if (passed) exceeded.add(passed[0]);
    return passed !== undefined;
  }
}
