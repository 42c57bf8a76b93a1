/** One history of a system, recorded to its end. Acting in its past gives another. */
import type { AnyStateMachine } from 'xstate';
import { displayOf, processNamer } from '../../core/index.js';
import type { Algorithm, Display, Id, Move, Trace, Violation } from '../../core/index.js';
import { Timeline, type Observations } from './timeline.js';

/** A move that the user made in place of the seed's, after so many steps. */
export interface Choice {
  position: number;
  move: Move;
}

/** A stretch of a run in which a safety property is false: after step `from`, up to step `to`. */
export interface Breach {
  violation: Violation;
  from: number;
  to: number;
}

/** Why a run ends although more could happen. Only a machine's failure is an error. */
export interface Interruption {
  isError: boolean;
  text: string;
}

export interface Branch {
  /** Absent for a trace that is shown from its record alone. */
  algorithm?: Algorithm;
  trace: Trace;
  display: Display;
  timeline: Timeline;
  reactions: Observations['reactions'];
  /** All that sets it apart from the first branch, earliest first. */
  choices: readonly Choice[];
  breaches: readonly Breach[];
  interruption?: Interruption;
  nameOf(id: Id): string;
  /** Nothing, unless the processes have several roles. */
  roleOf(id: Id): string | undefined;
  machineOf(id: Id): AnyStateMachine | undefined;
}

export function branchOf(trace: Trace, algorithm?: Algorithm, observations?: Observations): Branch {
  const { violation, steps } = trace;
  const at = Math.min(violation?.step ?? Infinity, steps.length);
  const recorded = violation?.kind === 'safety' && { violation, from: at, to: at };
  const roles = new Map(
    Object.entries(trace.scenario.roles ?? {}).flatMap(([role, ids]) =>
      ids.map((id) => [id, role]),
    ),
  );
  const roleOf = (id: Id): string | undefined => roles.get(id);
  return {
    algorithm,
    trace,
    display: displayOf(algorithm ?? trace),
    timeline: new Timeline(trace, observations, algorithm?.perSection),
    reactions: observations?.reactions ?? [],
    choices: [],
    breaches: recorded ? [recorded] : [],
    nameOf: processNamer(trace.scenario),
    roleOf,
    machineOf: (id) => algorithm?.roles?.[roleOf(id)!].machine ?? algorithm?.machine,
  };
}

export const breachesAt = ({ breaches }: Branch, position: number): Breach[] =>
  breaches.filter(({ from, to }) => from <= position && position <= to);
