/** One history of a system, recorded to its end. Acting in its past gives another. */
import {
  MachineError,
  QuorateError,
  resolveScenario,
  type Algorithm,
  type Move,
  type ResolvedScenario,
  type Scenario,
  type Trace,
} from '../../core/index.js';
import type { Observer } from '../../semantics/index.js';
import { formatNumber } from '../../core/format-number.js';
import { Simulation, replay } from '../../sim/index.js';
import { LIMITS, refuseAbove } from './limits.js';
import { Timeline, type Observations } from './timeline.js';

/** A move that the user made in place of the seed's, after so many steps. */
export interface Choice {
  position: number;
  move: Move;
}

export interface Branch {
  /** Absent for a trace of an algorithm that the page does not have. */
  algorithm?: Algorithm;
  trace: Trace;
  timeline: Timeline;
  reactions: Observations['reactions'];
  /** All that sets it apart from the first branch, earliest first. */
  choices: readonly Choice[];
  /** Why it ends although more could happen. */
  cutShort?: string;
}

/** An algorithm that circles for ever would otherwise fill the diagram with one loop. */
const patienceFor = ({ nodes }: ResolvedScenario): number => 500 + 30 * nodes.length ** 2;

class Recorder implements Observer, Observations {
  readonly reactions: Observations['reactions'] = [];
  readonly timers: Observations['timers'] = [];
  readonly starts: Observations['starts'] = new Map();

  readonly started: Observer['started'] = (node, _section, snapshot) => {
    this.starts.set(node, [...(this.starts.get(node) ?? []), snapshot]);
  };

  readonly stepped: Observer['stepped'] = (_step, reaction, timers = []) => {
    this.reactions.push(reaction);
    this.timers.push(timers.map(({ id }) => id));
  };

  branchOf(system: Simulation, rest: Partial<Branch> = {}): Branch {
    const { algorithm } = system;
    const trace = rest.trace ?? system.trace();
    const timeline = new Timeline(trace, this);
    return { algorithm, trace, timeline, reactions: this.reactions, choices: [], ...rest };
  }
}

function checkSize({ nodes, requests, sections }: ResolvedScenario, steps = 0): void {
  refuseAbove(nodes.length, LIMITS.processes, 'processes');
  refuseAbove(sections.length, LIMITS.sections, 'sections');
  const requested = requests.reduce((sum, count) => sum + count, 0);
  refuseAbove(requested, LIMITS.steps, 'requests');
  refuseAbove(steps, LIMITS.steps, 'steps');
}

/** Lets the seed make the remaining moves. Says why, if it stops before the run is over. */
function finish(system: Simulation, stepsMax: number = LIMITS.steps): string | undefined {
  const { until } = system.scenario;
  const bounded = until.time !== undefined || until.steps !== undefined;
  const patience = bounded ? Infinity : patienceFor(system.scenario);
  let inFlight = system.inFlight().length;
  try {
    for (let idle = 0, step = system.step(); step; step = system.step()) {
      idle = ['deliver', 'timeout', 'host'].includes(step.kind) ? idle + 1 : 0;
      inFlight +=
        (step.sent?.length ?? 0) - (step.lost?.length ?? 0) - Number(step.kind === 'deliver');
      if (inFlight > LIMITS.inFlight)
        return `More than ${formatNumber(LIMITS.inFlight)} messages were in flight.`;
      if (idle >= patience)
        return `It was still moving ${formatNumber(idle)} steps after the last request.`;
      if (system.steps.length >= stepsMax)
        return `The lab stops a run at ${formatNumber(stepsMax)} steps.`;
    }
  } catch (error) {
    // The steps that led to a machine's failure are what its author wants to see.
    if (error instanceof MachineError) return error.message;
    throw error;
  }
  return undefined;
}

export function runScenario(algorithm: Algorithm, scenario: Scenario): Branch {
  checkSize(resolveScenario(algorithm, scenario));
  const recorder = new Recorder();
  const system = new Simulation(algorithm, scenario, { observers: [recorder] });
  const cutShort = finish(system);
  return recorder.branchOf(system, { cutShort });
}

/** With its algorithm, a trace is replayed, and refused if it no longer fits. */
export function openTrace(algorithm: Algorithm | undefined, trace: Trace): Branch {
  checkSize(trace.scenario, trace.steps.length);
  if (!algorithm) return { trace, timeline: new Timeline(trace), reactions: [], choices: [] };
  const recorder = new Recorder();
  return recorder.branchOf(replay(algorithm, trace, { observers: [recorder] }), { trace });
}

/** A live system at a position. A scenario's `order` no longer binds it, as the user may depart. */
export function systemAt(branch: Branch, position: number, observers?: Observer[]): Simulation {
  const { algorithm, trace } = branch;
  if (!algorithm) throw new QuorateError(`The lab does not have "${trace.algorithm}" to act on.`);
  const free = { ...trace, scenario: { ...trace.scenario, order: [] } };
  return replay(algorithm, free, { steps: position, observers });
}

/**
 * Makes a move at a position, and lets the seed decide the rest.
 * The new branch's last choice tells where the move fell: after any automatic steps.
 */
export function fork(branch: Branch, { position, move }: Choice, stepsMax?: number): Branch {
  const recorder = new Recorder();
  const system = systemAt(branch, Math.min(position, branch.trace.steps.length), [recorder]);
  const choice = { position: system.steps.length, move };
  system.take(move);
  const earlier = branch.choices.filter((each) => each.position < choice.position);
  const cutShort = finish(system, stepsMax);
  return recorder.branchOf(system, { choices: [...earlier, choice], cutShort });
}

/** Repeats the choices that led to a branch. Each run but the last stops at the next choice. */
export const forkAll = (first: Branch, choices: readonly Choice[]): Branch =>
  choices.reduce((branch, choice, nth) => fork(branch, choice, choices[nth + 1]?.position), first);
