import {
  durablePart,
  Host,
  QuorateError,
  type JsonObject,
  type Message,
  type ProcessView,
  type Setup,
} from '../core/index.js';
import { Inboxes } from './inboxes.js';
import type { Allowance } from './limits.js';
import type { Answer, Memo } from './memo.js';
import { BEYOND, KIND } from './moves.js';
import { PairMap } from './pair-map.js';
import {
  copyOf,
  DOWN,
  keyOf,
  type Edge,
  type Phase,
  type Situation,
  type TimerKind,
} from './phase.js';
import type { SleepBits } from './sleep.js';

/** What the sites of one model share. */
export interface Commons {
  readonly setup: Setup;
  readonly memo: Memo;
  readonly allowance: Allowance;
  readonly sites: readonly Site[];
  readonly sleepBits: SleepBits;
  readonly bounds: readonly (readonly [key: string, max: number])[];
  readonly punctual: boolean;
  /** Some process has armed a timer, so time matters. */
  timed: boolean;
  /** The bounds that have cut the search short. */
  readonly exceeded: Set<string>;
}

/** A move in the making. */
interface Change extends Situation {
  sends: number[];
}

/** Past this, weights stop growing, so that stages stay exact in a double. */
export const WEIGHT_MAX = 2 ** 28;

const READY: Message = { type: 'ready' };
const OUTCOMES_MAX = 10_000;
const BYTES = { phase: 500, edge: 200, send: 16 } as const;

/** One process of a model: numbers its phases, and works out each of its moves once. */
export class Site {
  readonly phases: Phase[] = [];
  /** The receipts and own moves found so far. */
  readonly edges: Edge[] = [];
  readonly inboxes: Inboxes;
  readonly timers: TimerKind[] = [];
  private readonly host: Host;
  private readonly ids = new Map<string, number>();
  private readonly receiptIds: PairMap;
  private readonly views: ProcessView[][] = [];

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
    this.receiptIds = new PairMap(allowance);
    this.intern(DOWN);
  }

  receive(phase: Phase, letter: number): Edge {
    const known = this.receiptIds.get(phase.id, letter);
    return known >= 0 ? this.edges[known] : this.learnReceipt(phase, letter);
  }

  /** What the process can do with no message: its draw, or else its job, `ready` and due timers. */
  ownMoves(phase: Phase): Edge[] {
    return phase.own ?? this.keepOwnMoves(phase);
  }

  /** Starts the process, and tells it who is silent. */
  start(phase: Phase, silent: readonly number[], input: JsonObject): Edge {
    const { setup, memo } = this.commons;
    return this.remembered(phase, JSON.stringify([silent, input]), (change) => {
      const { stored } = phase.status === 'crashed' ? phase : this.phases[this.crash(phase).next];
      Object.assign(change, DOWN, { status: 'up', jobsDone: phase.jobsDone });
      change.awaitsReady = setup.hearsReady;
      setup.sections.forEach((_, section) => {
        const kept = stored[section] && { stored: stored[section] };
        this.absorb(
          change,
          section,
          memo.start({ ...setup.inputOf(this.index), ...input, ...kept }),
        );
      });
      if (setup.hearsDetector) for (const other of silent) this.report(change, other, true);
      this.skipMootJobs(change);
    });
  }

  detect(phase: Phase, other: number, silent: boolean): Edge {
    return this.remembered(phase, `detect ${other} ${silent}`, (change) =>
      this.report(change, other, silent),
    );
  }

  noteReturns(phase: Phase, returned: readonly number[]): Edge {
    return this.remembered(phase, `returned ${returned}`, (change) => (change.returned = returned));
  }

  fireEarly(phase: Phase, timer: number): Edge {
    return this.remembered(phase, `early ${timer}`, (change) => this.fire(change, timer));
  }

  crash(phase: Phase): Edge {
    const { durable } = this.commons.setup.algorithm;
    return this.remembered(phase, 'crash', (change) => {
      const stored = durable
        ? phase.locals.map((k) => durablePart(durable, k.snapshot.context))
        : [];
      Object.assign(change, DOWN, { stored, jobsDone: phase.jobsDone });
    });
  }

  pause(phase: Phase): Edge {
    return this.remembered(phase, 'pause', (change) => (change.status = 'paused'));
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
  view(id: number, section: number): ProcessView | undefined {
    const { locals, status } = this.phases[id];
    return (this.views[id] ??= locals.map(({ snapshot: { value, tags, context } }) => ({
      id: this.host.input.id,
      state: value,
      tags,
      context,
      paused: status === 'paused',
    })))[section];
  }

  private learnReceipt(phase: Phase, letter: number): Edge {
    const { section, event } = this.inboxes.letters[letter];
    const edge = this.edge(phase, KIND.deliver, letter, (change) =>
      this.give(change, section, event),
    );
    this.receiptIds.set(phase.id, letter, this.edges.push(edge) - 1);
    return edge;
  }

  private keepOwnMoves(phase: Phase): Edge[] {
    phase.own = this.learnOwnMoves(phase);
    this.edges.push(...phase.own);
    return phase.own;
  }

  private learnOwnMoves(phase: Phase): Edge[] {
    const edges: Edge[] = [];
    const add = (kind: number, detail: number, make: (change: Change) => void): void =>
      void edges.push(this.edge(phase, kind, detail, make));
    const [draw] = phase.draws;
    if (phase.status === 'paused') add(KIND.resume, 0, (change) => this.wake(change));
    if (phase.status !== 'up') return edges;
    for (let value = draw ? this.outcomes(draw) - 1 : -1; value >= 0; value--) {
      add(KIND.draw, value, (change) => {
        change.draws = change.draws.slice(1);
        this.give(change, draw.section, { type: 'drawn', name: draw.name, value });
      });
    }
    if (draw) return edges.reverse();
    if (this.turn(phase) === 'go') add(KIND.application, 0, (change) => this.doJob(change));
    if (phase.awaitsReady) {
      add(KIND.ready, 0, (change) => {
        change.awaitsReady = false;
        this.giveAll(change, READY);
      });
    }
    for (const { timer, ticks } of phase.countdowns) {
      if (ticks === 0) add(KIND.timeout, timer, (change) => this.fire(change, timer));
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

  private doJob(change: Change): void {
    const { section, event } = this.commons.setup.jobs[this.index][change.jobsDone++];
    this.give(change, section, event);
    this.skipMootJobs(change);
  }

  private turn({ jobsDone, locals }: Readonly<Situation>): string | undefined {
    const { setup } = this.commons;
    const job = setup.jobs[this.index][jobsDone];
    return (
      job &&
      setup.turnOf(
        job,
        locals.map(({ snapshot }) => snapshot.tags),
      )
    );
  }

  private skipMootJobs(change: Change): void {
    while (this.turn(change) === 'skip') change.jobsDone++;
  }

  /** Fires the earliest countdown of a timer. */
  private fire(change: Change, timer: number): void {
    const [first] = change.countdowns
      .filter((c) => c.timer === timer)
      .sort((a, b) => a.ticks - b.ticks);
    change.countdowns = change.countdowns.filter((countdown) => countdown !== first);
    this.give(change, this.timers[timer].section, this.timers[timer].event);
  }

  private wake(change: Change): void {
    change.status = 'up';
    for (const overdue of change.countdowns.filter(({ ticks }) => ticks === 0)) {
      if (change.countdowns.includes(overdue)) this.fire(change, overdue.timer);
    }
  }

  private report(change: Change, other: number, silent: boolean): void {
    const others = change.suspects.filter((suspect) => suspect !== other);
    change.suspects = silent ? [...others, other].sort((a, b) => a - b) : others;
    change.returned = change.returned.filter((suspect) => suspect !== other);
    const id = this.commons.setup.members[other];
    this.giveAll(change, { type: silent ? 'suspect' : 'trust', id });
  }

  private giveAll(change: Change, event: Message): void {
    this.commons.setup.sections.forEach((_, section) => this.give(change, section, event));
  }

  private give(change: Change, section: number, event: Message): void {
    const answer = this.commons.memo.react(this.host, change.locals[section], event);
    this.absorb(change, section, answer);
    if (answer.tags) this.skipMootJobs(change);
  }

  private absorb(change: Change, section: number, answer: Answer): void {
    const { setup, sites } = this.commons;
    change.locals = change.locals.toSpliced(section, 1, answer.known);
    for (const send of answer.sends) {
      const receiver = setup.indexOf.get(send.to)!;
      change.sends.push(receiver, sites[receiver].inboxes.letter(this.index, section, send));
    }
    for (const draw of answer.draws) change.draws = [...change.draws, { section, ...draw }];
    for (const id of answer.cancelled) {
      const at = change.countdowns.findLastIndex(
        ({ timer }) => this.timers[timer].id === id && this.timers[timer].section === section,
      );
      if (at >= 0) change.countdowns = change.countdowns.toSpliced(at, 1);
    }
    for (const { id, delay, event } of answer.armed) {
      const timer = this.timerNumber({ id, section, event: this.commons.memo.intern(event) });
      change.countdowns = [...change.countdowns, { timer, ticks: Math.ceil(delay) }];
      this.commons.timed = true;
    }
  }

  private timerNumber(wanted: TimerKind): number {
    const known = this.timers.findIndex(
      ({ id, section, event }) =>
        id === wanted.id && section === wanted.section && event === wanted.event,
    );
    return known >= 0 ? known : this.timers.push(wanted) - 1;
  }

  private remembered(phase: Phase, name: string, make: (change: Change) => void): Edge {
    let edge = (phase.others ??= new Map()).get(name);
    if (!edge) {
      this.commons.allowance.keepObjects(BYTES.edge);
      phase.others.set(name, (edge = this.edge(phase, -1, 0, make)));
    }
    return edge;
  }

  private edge(from: Phase, kind: number, detail: number, make: (change: Change) => void): Edge {
    const change = copyOf(from) as Change;
    change.sends = [];
    make(change);
    const { sends, jobsDone } = change;
    this.commons.allowance.keepObjects(BYTES.edge + BYTES.send * sends.length);
    const next = this.intern(change);
    const advance = next.beyond ? BEYOND : (jobsDone - from.jobsDone) * this.weight;
    return {
      kind,
      detail,
      from: from.id,
      next: next.id,
      sends,
      advance,
      bit: this.bitOf(kind, detail, advance),
    };
  }

  private bitOf(kind: number, detail: number, advance: number): number {
    const { sleepBits } = this.commons;
    if (kind === KIND.application) {
      // Only then is it sure to advance the stage less than any job of a later process.
      const plain = advance === this.weight && this.weight < WEIGHT_MAX;
      return plain ? sleepBits.of(this.index, 'job') : 0;
    }
    if (kind < 0 || kind === KIND.resume || advance !== 0) return 0;
    return kind === KIND.deliver
      ? this.inboxes.letters[detail].bit
      : sleepBits.of(this.index, `${kind} ${detail}`);
  }

  private intern(situation: Readonly<Situation>): Phase {
    const key = keyOf(situation);
    const known = this.ids.get(key);
    if (known !== undefined) return this.phases[known];
    this.commons.allowance.keepObjects(BYTES.phase + 8 * key.length);
    const { status, locals, stored, jobsDone, awaitsReady, draws, countdowns, suspects } =
      situation;
    const phase: Phase = {
      id: this.phases.length,
      listens: status === 'up' && !awaitsReady && draws.length === 0,
      beyond: this.isBeyond(situation),
      own: undefined,
      others: undefined,
      ticked: -1,
      status,
      locals,
      stored,
      jobsDone,
      awaitsReady,
      draws,
      countdowns,
      suspects,
      returned: situation.returned,
    };
    this.ids.set(key, phase.id);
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
