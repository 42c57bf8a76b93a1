/**
 * Time abstraction. If every timer may fire at any moment and every message may take any time, the
 * model has all the runs of the timed one and more, and the reductions of untimed models apply to it.
 * If none of its runs goes wrong, none of the timed model's does. If one does, that proves nothing.
 */
import type { Detail } from '../model/context.js';
import type { Model } from '../model/model.js';
import { mayCycle } from '../reduction/local-cycles.js';
import { canUseMessageSets, MessageSetProof } from '../symbolic/proof.js';
import type { Coroutine } from '../time-slicing.js';
import { Exploration, type Coverage, type ExplorationOptions } from './exploration.js';
import { inSideModel } from './side-model.js';

const MEMORY_SHARE = { search: 1 / 8, diagrams: 1 / 4 } as const;

/** A pause and an early timeout speak of time themselves, and a bound would cut other runs off. */
export const canAbstractTime = ({ timed, options, setup }: Model): boolean =>
  timed &&
  !setup.algorithm.standalone &&
  !setup.algorithm.counters &&
  !setup.algorithm.endless &&
  Object.keys(options.bounds).length === 0 &&
  options.allowances.every(({ kind }) => kind !== 'pause' && kind !== 'early');

type Proof = Coroutine<Coverage | undefined>;

/**
 * Tries each allowed abstraction, and gives the first that proves every `always` and `eventually`.
 * Message sets wait until the timed search `isLong`.
 */
export function* proveWithoutClocks(
  timed: Model,
  options: ExplorationOptions,
  isLong: () => boolean,
): Proof {
  const { reductions, cycles } = options;
  if (reductions.has('time-abstraction')) {
    const plain = { ...options, cycles: false, threads: undefined };
    const proof = yield* attempt(timed, MEMORY_SHARE.search, (model) =>
      proveAcyclic(new Exploration(model, plain)),
    );
    if (proof) return proof;
  }
  if (!reductions.has('message-sets') || !canUseMessageSets(timed)) return undefined;
  while (!isLong()) yield;
  return yield* attempt(timed, MEMORY_SHARE.diagrams, (model) =>
    new MessageSetProof(model).run(cycles),
  );
}

/** Gives a proof a model with timers but no clocks. */
function attempt(timed: Model, memoryShare: number, prove: (model: Model) => Proof): Proof {
  const details = new Set<Detail>(timed.options.details).add('timers');
  details.delete('clocks');
  return inSideModel(timed, memoryShare, { details, punctual: false }, prove);
}

/** A timer on a cycle could fire without end and flood the channels, so any cycle ends the attempt. */
function* proveAcyclic(exploration: Exploration): Proof {
  const { model } = exploration;
  let tested = 0;
  for (const slice of exploration.run()) {
    if (exploration.search!.deadlock) return undefined;
    if (model.transitions.records.length > 2 * tested) {
      tested = model.transitions.records.length;
      if (mayCycle(model)) return undefined;
    }
    yield slice;
  }
  const { search, deadlock, used } = exploration;
  if (!search!.finished || deadlock || mayCycle(model)) return undefined;
  return { model, search, used: [...used, 'time-abstraction'], threads: 1 };
}
