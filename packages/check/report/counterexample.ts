import {
  MachineError,
  type Algorithm,
  type Property,
  type Step,
  type Trace,
  type Violation,
} from '../../core/index.js';
import {
  MoveNotEnabledError,
  moveName,
  replay as replayTrace,
  type Simulation,
} from '../../sim/index.js';
import type { FailingRun } from '../hunt/hunter.js';
import type { Model } from '../model/model.js';
import type { FailureOnPath, Path } from '../search/paths.js';
import { CounterexampleReplay } from './replay.js';
import { storyOf } from './story.js';

/** A violation, with the run that shows it. */
export interface Counterexample {
  violation: Violation & {
    steps: Step[];
    /** The steps and what is wrong, in words. Show it when a test fails. */
    story: string;
  };
  trace: Trace;
}

/** Replays a path, and the cycle after it, on live actors, which must show the same violation. */
export function replayAndVerify(model: Model, path: Path, cycle?: Path): Counterexample {
  const whole = cycle
    ? { states: [...path.states, ...cycle.states.slice(1)], moves: [...path.moves, ...cycle.moves] }
    : path;
  const replay = new CounterexampleReplay(model, whole);
  const { system } = replay;
  try {
    replay.advanceTo(path.moves.length);
    const [cycleStart, before] = [system.steps.length, cycle && replay.fingerprint()];
    replay.advanceTo(whole.moves.length);
    const unmet = cycle && before === replay.fingerprint() && system.unmet();
    if (unmet) system.closeCycle({ ...unmet, cycleStart });
  } catch (error) {
    throw error instanceof MoveNotEnabledError ? unconfirmed(system, error.message) : error;
  }
  return counterexampleOf(system);
}

/** Repeats a sampled run on live actors. Its steps have their times, so it needs no skew. */
export function replayRun(algorithm: Algorithm, run: FailingRun): Counterexample {
  const scenario = { ...run.scenario, skew: undefined };
  return counterexampleOf(replayTrace(algorithm, { ...run, scenario }, { logger: () => {} }));
}

/** The violation that a live system has come to. */
function counterexampleOf(system: Simulation): Counterexample {
  const trace = system.trace();
  if (!trace.violation) throw unconfirmed(system, 'They break no property.');
  return {
    violation: { ...trace.violation, steps: trace.steps, story: storyOf(system.algorithm, trace) },
    trace,
  };
}

/** A `sometimes` property has no counterexample: every run is one. */
export function neverTrue({ name, description }: Property): Counterexample['violation'] {
  const explanation = `No run makes this true${description ? `: ${description}` : '.'}`;
  return {
    kind: 'liveness',
    property: name,
    explanation,
    steps: [],
    story: `${name} is violated. ${explanation}`,
  };
}

function unconfirmed({ algorithm }: Simulation, reason: string): MachineError {
  return new MachineError(
    `Live actors of "${algorithm.name}" do not repeat the counterexample that the ` +
      `search found. ${reason} The likely cause is a machine or a property that is impure: ` +
      'it depends on something outside its context and event.',
  );
}

/** A machine's failure, with the shortest way to it. */
export function attachPath(model: Model, { failure, path }: FailureOnPath): MachineError {
  const replay = new CounterexampleReplay(model, path);
  replay.advanceTo(path.moves.length);
  const moves = replay.system.steps.map(moveName).join('; ');
  const message = moves ? `${failure.message}\nThat comes after: ${moves}.` : failure.message;
  return new MachineError(message, { cause: failure.cause });
}
