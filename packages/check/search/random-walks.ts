import { MachineError, Random } from '../../core/index.js';
import type { Model } from '../model/model.js';
import { OUT_OF_BOUNDS } from '../model/successors.js';
import type { Coroutine } from '../time-slicing.js';
import type { Path } from './paths.js';

const MOVES_MAX = { all: 1_500, walk: 150 } as const;

export interface WalkResult {
  states: number;
  /** The shortest walks that ended in each kind of violation. */
  unsafe?: Path;
  deadlock?: Path;
}

/**
 * Most bugs lie on many runs, so a few seeded random walks find them long before a full search would
 * get there. A walk that makes a machine fail is dropped, since the full search reports that better.
 */
export function* randomWalks(model: Model, start: Int32Array, seed = 0): Coroutine<WalkResult> {
  const random = new Random(seed);
  const result: WalkResult = { states: 0 };
  const keep = (kind: 'unsafe' | 'deadlock', path: Path): void => {
    if (path.moves.length < (result[kind]?.moves.length ?? Infinity)) result[kind] = path;
  };
  while (result.states < MOVES_MAX.all) {
    const path: Path = { states: [start], moves: [] };
    try {
      for (let state = start; path.moves.length < MOVES_MAX.walk; path.states.push(state)) {
        result.states++;
        if (model.isUnsafe(state)) {
          keep('unsafe', path);
          break;
        }
        model.properties.witness(state);
        const successors = model.expand(state);
        if (successors.isTerminal && model.properties.unmet(state)) {
          keep('deadlock', path);
          break;
        }
        const move = random.below(successors.count);
        if (successors.count === 0 || successors.progress(move) === OUT_OF_BOUNDS) break;
        path.moves.push(move);
        state = successors.state(move).slice();
      }
    } catch (error) {
      if (!(error instanceof MachineError)) throw error;
    }
    yield;
  }
  return result;
}
