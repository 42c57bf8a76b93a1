import type { IntList } from '../collections/int-list.js';
import type { MoveLists } from '../moves/move-lists.js';
import { HAS_VISIBLE_MOVE } from './awake-moves.js';

/** A set of processes is the bits of an integer. */
export const PROCESSES_MAX = 30;
/** In place of what a slot needs: it has a move out of the bounds. */
export const IN_NO_SET = -1;

/**
 * The persistent set with the fewest moves, or 0 if there is none. It grows from a process that is sure
 * to move, by the processes that each slot `needs`.
 */
export function smallestSet(lists: MoveLists, needs: IntList, state: Int32Array): number {
  let best = 0;
  let fewest = 1 << PROCESSES_MAX;
  for (let first = 0; first < state.length - 1 && fewest > 1; first++) {
    if ((lists.bits(state[first]) & HAS_VISIBLE_MOVE) === 0) continue;
    let set = 1 << first;
    let done = 0;
    let count = 0;
    while (set !== done && set !== IN_NO_SET && count < fewest) {
      const process = 31 - Math.clz32(set & ~done);
      done |= 1 << process;
      set |= needs.values[state[process]];
      count += lists.count(state[process]);
    }
    if (set !== done || count >= fewest) continue;
    best = set;
    fewest = count;
  }
  return best;
}
