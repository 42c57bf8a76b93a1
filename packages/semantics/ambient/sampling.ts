/** Finds out which answers to a read are worth trying, by trying many. */
import { identityOf, valueKey } from '../../core/index.js';
import type { Reaction } from '../host/reaction.js';
import { valuesIn } from './in-place.js';
import type { Read, Readings } from './readings.js';

export interface Attempt {
  readonly reaction: Reaction;
  readonly readings: Readings;
}

/** Equal for two attempts that went the same way through the charts. */
const routeOf = ({ reaction, readings }: Attempt): string =>
  `${reaction.snapshot.status} ${readings.reads.length} ${reaction.transitions.map(identityOf)}`;

/** Equal for two attempts with the same result. */
export function resultOf(attempt: Attempt): string {
  const { reaction } = attempt;
  const values = [valuesIn(reaction), reaction.outputs, reaction.timers];
  return routeOf(attempt) + valueKey(values, { ignoresIdentity: true });
}

/**
 * The first candidate for each result. Where every candidate has its own result, as when it is
 * stored, only the first for each route through the charts, and those in `extremes`. `isFollowed`
 * says that later reads may yet make a difference between candidates.
 */
export function worthTrying(
  { kind, candidates }: Read,
  attemptWith: (candidate: number) => Attempt,
  extremes: readonly number[],
  isFollowed: boolean,
): number[] {
  const attempts = candidates.map(attemptWith);
  const results = attempts.map(resultOf);
  const isStored = kind !== 'choice' && new Set(results).size === results.length;
  const classes = isStored ? attempts.map(routeOf) : results;
  return candidates.filter(
    (candidate, nth) =>
      classes.indexOf(classes[nth]) === nth ||
      ((isStored || isFollowed) && extremes.includes(candidate)),
  );
}
