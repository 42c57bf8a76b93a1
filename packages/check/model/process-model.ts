import {
  QuorateError,
  settles,
  type Id,
  type JsonObject,
  type ProcessView,
} from '../../core/index.js';
import {
  canReceive,
  durablePart,
  eventsIn,
  isOverdue,
  isRunning,
  outcomesIn,
  type Input,
  NEVER_STARTED,
  NONE,
  programsOf,
  specificationOf,
  viewOf,
  type Draw,
  type Process,
  type ProcessState,
  type Program,
} from '../../semantics/index.js';
import { exactJson } from '../cache/exact-json.js';
import { compactCopy } from '../collections/compact-copy.js';
import { PairMap } from '../collections/pair-map.js';
import { DEFAULT_LIMITS } from '../limits.js';
import { clockFor } from '../time/clocks.js';
import { ModelTooCoarse, type ModelContext } from './context.js';
import { exceeds, GrowthWatch } from './growth.js';
import type { Inboxes } from './inboxes.js';
import {
  keyOf,
  TimerSpecs,
  type InternedProcessState as State,
  type TimerClock,
} from './process-state.js';
import { StepRecorder } from './step-recorder.js';
import { KIND, OUT_OF_BOUNDS } from './successors.js';
import type { LocalTransition } from './transitions.js';

const OUTCOMES_MAX = 10_000;
const BYTES = { state: 600, transition: 16, named: 200, clocks: 150 } as const;
const EXTERNAL = -1;

type Move = (process: Process) => void;

const timeoutOf =
  ({ timer }: TimerClock): Move =>
  (process) =>
    process.step({ kind: 'timeout', section: timer.section, event: timer.event, timer });

export type EnvironmentAction =
  | { type: 'start'; unreachable: readonly Id[]; extra: JsonObject }
  | { type: 'crash' | 'pause' }
  | { type: 'suspect' | 'trust' | 'reachable'; id: Id };

/** One process of a model. It numbers the process's states, and works out each of its moves once. */
export class ProcessModel {
  readonly id: Id;
  readonly role: string | undefined;
  readonly program: Program;
  readonly states: State[] = [];
  readonly inboxes: Inboxes;
  /** Its deliveries and own moves, as far as they have been found. */
  readonly transitions: LocalTransition[] = [];
  /** What the environment does in each of the transitions that `undergo` has made. */
  readonly actions = new Map<LocalTransition, EnvironmentAction>();
  private readonly recorder: StepRecorder;
  private readonly specs: TimerSpecs;
  private readonly ids = new Map<string | number, State>();
  private readonly deliveries: PairMap;
  private readonly growth: GrowthWatch | undefined;
  /** The order of arming breaks ties among overdue timers, and matters for nothing else. */
  private readonly keepsArmingOrder: boolean;

  /** Each operation of its application makes `weight` progress. */
  constructor(
    private readonly context: ModelContext,
    readonly index: number,
    private readonly weight: number,
  ) {
    const { setup, budget, cache, inboxes, environments } = context;
    this.id = setup.members[index];
    this.role = setup.roleOf(index);
    this.program = programsOf(setup)[index];
    this.inboxes = inboxes[index];
    this.recorder = new StepRecorder(setup, index, cache, inboxes);
    this.specs = new TimerSpecs((event) => cache.internEvent(event));
    this.deliveries = new PairMap(budget);
    const isWatched = this.program.outside && budget.limits.states === DEFAULT_LIMITS.states;
    this.growth = isWatched ? new GrowthWatch(context.bounds.map(([key]) => key)) : undefined;
    this.keepsArmingOrder = environments.allowances.some(({ kind }) => kind === 'pause');
    this.intern(this.recorder.begin(NEVER_STARTED), NONE);
  }

  deliver(state: State, envelope: number): LocalTransition {
    const known = this.deliveries.get(state.id, envelope);
    if (known >= 0) return known;
    const { section, event } = this.inboxes.envelopes[envelope];
    const transition = this.compute(state, KIND.deliver, envelope, (process) =>
      process.step({ kind: 'deliver', section, event }),
    );
    this.deliveries.set(state.id, envelope, transition);
    this.transitions.push(transition);
    return transition;
  }

  /** What the process can do with no message and no clock. */
  ownMoves(state: State): readonly LocalTransition[] {
    if (!state.localTransitions) {
      state.localTransitions = compactCopy(this.listOwnMoves(state));
      this.transitions.push(...state.localTransitions);
    }
    return state.localTransitions;
  }

  /** What may happen to the process, and need not. The details are positions in `choicesIn`. */
  optionalMoves(state: State): readonly LocalTransition[] {
    return (state.optionalTransitions ??= compactCopy(this.listChoices(state, KIND.outside)));
  }

  /** The outcomes that end a child, or else the outside events and all that children may send. */
  choicesIn(state: State, kind: number): Input[] {
    if (!isRunning(state)) return [];
    const inputs: Input[] = [];
    if (
      kind === KIND.outside &&
      this.context.setup.operations[this.index][state.operationsDone]?.isOpen
    ) {
      for (const event of eventsIn(this.program, state.locals[0]))
        inputs.push({ kind: 'application', section: 0, event });
    }
    state.locals.forEach((local, section) => {
      for (const event of outcomesIn(local)) {
        if (settles(event) === (kind === KIND.outcome))
          inputs.push({ kind: 'host', section, event });
      }
    });
    return inputs;
  }

  /** The transition by which the environment does something to the process. */
  undergo(state: State, action: EnvironmentAction): LocalTransition {
    const name =
      action.type === 'start'
        ? JSON.stringify(action)
        : action.type + ('id' in action ? action.id : '');
    const known = state.externalTransitions?.get(name);
    if (known !== undefined) return known;
    const transition = this.external(state, name, (process) => this.perform(process, action));
    this.actions.set(transition, action);
    return transition;
  }

  /** `nth` is the timer's position among the state's clocks. */
  fire(state: State, nth: number): LocalTransition {
    return this.external(state, `fire ${nth}`, timeoutOf(state.clocks[nth]));
  }

  expire(state: State, nth: number): LocalTransition {
    return this.external(state, `expire ${nth}`, (process) =>
      process.expire(state.clocks[nth].timer),
    );
  }

  /** A transition that the environment causes. Equal names must stand for equal moves. */
  external(state: State, name: string, move: Move): LocalTransition {
    let transition = (state.externalTransitions ??= new Map()).get(name);
    if (transition === undefined) {
      this.context.budget.chargeHeap(BYTES.named);
      state.externalTransitions.set(name, (transition = this.compute(state, EXTERNAL, 0, move)));
    }
    return transition;
  }

  /** Nothing, if it has never started. */
  view(state: ProcessState, section: number): ProcessView | undefined {
    const local = state.locals[section];
    return local && viewOf(this, this.program, state, local);
  }

  private perform(process: Process, action: EnvironmentAction): void {
    const { recorder } = this;
    const { setup } = this.context;
    switch (action.type) {
      case 'start':
        process.start(
          { ...setup.inputOf(this.index), ...action.extra },
          setup.sections.length,
          action.unreachable,
        );
        return process.proceed();
      case 'crash':
        for (const world of setup.worlds)
          recorder.observe(world, recorder.monitors.ofCrash(this.id));
        return process.crash();
      case 'pause':
        return process.pause();
      case 'reachable':
        return process.noteReachable(action.id);
      default:
        return process.detect(action.type, action.id);
    }
  }

  private listOwnMoves(state: State): LocalTransition[] {
    const transitions: LocalTransition[] = [];
    const add = (kind: number, detail: number, move: Move): void =>
      void transitions.push(this.compute(state, kind, detail, move));
    if (state.status === 'paused') {
      add(KIND.resume, 0, (process) => process.resume());
    } else if (state.draws.length > 0) {
      const outcomes = this.outcomes(state.draws[0]);
      for (let value = 0; value < outcomes; value++)
        add(KIND.draw, value, (process) => process.answerDraw(value));
    } else if (state.status === 'up') {
      if (state.hasOperation) {
        const { section, event } = this.context.setup.operations[this.index][state.operationsDone];
        add(KIND.application, 0, (process) =>
          process.step({ kind: 'application', section, event }),
        );
      }
      if (state.awaitsReady) add(KIND.ready, 0, (process) => process.ready());
      if (!this.context.timed)
        state.clocks.forEach((clock, nth) => add(KIND.timeout, nth, timeoutOf(clock)));
      if (state.hasChildren) transitions.push(...this.listChoices(state, KIND.outcome));
    }
    return transitions;
  }

  private listChoices(state: State, kind: number): LocalTransition[] {
    return this.choicesIn(state, kind).map((input, nth) =>
      this.compute(state, kind, nth, (process) => process.step(input)),
    );
  }

  /** How many values of a draw are tried. A bound of the same name caps it. */
  private outcomes({ name, below }: Draw): number {
    const [, max = Infinity] = this.context.bounds.find(([key]) => key === name) ?? [];
    if (max + 1 < below) this.context.capped.add(name);
    if (Math.min(max + 1, below) <= OUTCOMES_MAX) return Math.min(max + 1, below);
    throw new QuorateError(
      `The draw "${name}" has ${below} outcomes, and the checker tries at most ${OUTCOMES_MAX}. ` +
        `Give the algorithm \`bounds: { ${name}: 1 }\` to try only 0 and 1.`,
    );
  }

  private compute(from: State, kind: number, detail: number, move: Move): LocalTransition {
    const { recorder } = this;
    const { budget, transitions, environments, setup, timed, keepsTimers } = this.context;
    const process = recorder.begin(from);
    move(process);
    if (!keepsTimers && recorder.armed.length > 0) throw new ModelTooCoarse('clocks');
    const clocks = keepsTimers ? this.clocksAfter(from, process) : NONE;
    const next = this.intern(process, clocks);
    if (recorder.monitors.rising.length > 0 && recorder.steps) {
      for (const world of setup.worlds) {
        recorder.observe(
          world,
          recorder.monitors.ofChange(this.view(from, world), this.view(next, world)),
        );
      }
    }
    budget.chargeHeap(timed ? BYTES.clocks : BYTES.transition);
    const transition = transitions.add({
      process: this.index,
      kind,
      detail,
      progress: next.outOfBounds
        ? OUT_OF_BOUNDS
        : (next.operationsDone - from.operationsDone) * this.weight,
      from: from.id,
      next: next.id,
      observed: environments.observationId(recorder.observations),
      steps: recorder.steps,
      sends: recorder.sends,
    });
    if (timed) {
      const sourceOf = ({ timer }: TimerClock): number =>
        from.clocks.findIndex((clock) => clock.timer === timer) + 1 || clockFor(timer.delay);
      transitions.clockSources.set(transition, clocks.map(sourceOf));
    }
    return transition;
  }

  private clocksAfter(from: State, process: Process): TimerClock[] {
    const fresh = this.recorder.armed.map((timer) => ({ timer, spec: this.specs.of(timer) }));
    const clocks = [...from.clocks, ...fresh].filter(
      ({ timer }) =>
        process.timers[timer.section]?.armed.includes(timer) && !isOverdue(process, timer),
    );
    return this.keepsArmingOrder ? clocks : clocks.sort((a, b) => a.spec - b.spec);
  }

  private intern(process: Process, clocks: readonly TimerClock[]): State {
    const { cache, budget } = this.context;
    const { status, operationsDone } = process;
    const locals = process.locals.map((_, section) =>
      cache.internLocal(this.id, process.local(section)),
    );
    const key =
      status === 'crashed'
        ? this.crashedKey(process, locals)
        : keyOf(process, locals, clocks, this.specs);
    const known = this.ids.get(key);
    if (known) return known;
    budget.chargeHeap(BYTES.state + (typeof key === 'string' ? 8 * key.length : 0));
    const operation = status === 'up' ? process.enabledOperation() : undefined;
    const hasChildren = status !== 'crashed' && locals.some(({ children }) => children);
    // The reductions of an untimed model know only of messages.
    if (
      !this.context.timed &&
      !this.program.outside &&
      hasChildren &&
      locals.some((local) => outcomesIn(local).length > 0)
    ) {
      throw new ModelTooCoarse('clocks');
    }
    if (locals.length > 0)
      this.growth?.note(
        locals[0],
        locals[0].text.length + locals[0].childrenText.length,
        process.timers[0]?.armed,
      );
    const state: State = {
      id: this.states.length,
      status,
      locals,
      timers: process.timers,
      draws: process.draws,
      backlog: process.backlog,
      awaitsReady: process.awaitsReady,
      suspects: process.suspects,
      returned: process.returned,
      operationsDone,
      clocks,
      canReceive: canReceive(process),
      hasOperation: operation !== undefined && !operation.isOpen,
      hasChildren,
      outOfBounds: status !== 'crashed' && this.isOutOfBounds(locals),
      localTransitions: undefined,
      optionalTransitions: undefined,
      externalTransitions: undefined,
    };
    this.ids.set(key, state);
    this.states.push(state);
    return state;
  }

  /** Crashed processes differ only in what they have stored, and in what a property can see of them. */
  private crashedKey(process: Process, locals: State['locals']): string {
    const { setup, keepsCrashed } = this.context;
    const { durable } = this.program.algorithm;
    const stored = durable
      ? locals.map(({ snapshot }) => durablePart(durable, snapshot.context))
      : [];
    const seen = keepsCrashed
      ? locals.map(({ id }) => id)
      : specificationOf(setup).claims.map(
          (claim) => claim.count && claim.counts(this.view({ ...process, locals }, claim.section)),
        );
    return `crashed ${process.operationsDone} ${seen} ${exactJson(stored)}`;
  }

  private isOutOfBounds(locals: State['locals']): boolean {
    const { bounds, exceeded } = this.context;
    const passed = bounds.find(([key, max]) => locals.some((local) => exceeds(local, key, max)));
    if (passed) exceeded.add(passed[0]);
    return passed !== undefined;
  }
}
