/** A stale input shows only between two payloads, so events that nobody has declared are given some. */
import { QuorateError, statesIn, withSamples, type Algorithm } from '../../core/index.js';
import type { CheckOptions } from '../result.js';
import type { Searched } from './bounds.js';

export const STALE_INPUT = 'no-stale-input';

const GUESSES = ['a', 'b'];
const STATES_MAX = 1_000;

/** Gives a search that has found a stale input with guessed payloads, or else the one that it is given. */
export async function withGuessedPayloads(
  searched: Searched,
  search: (algorithm: Algorithm, options: CheckOptions) => Promise<Searched>,
  options: CheckOptions,
): Promise<Searched> {
  const { result, model } = searched;
  const { algorithm, machine, leftOut } = model.processes[0].program;
  const hasInputs = statesIn(machine.root).some(({ invoke }) => invoke.some(({ input }) => input));
  const isOpen =
    result.verdict === 'holds' && STALE_INPUT in result.verdicts && !algorithm.standalone!.samples;
  if (!isOpen || !hasInputs || leftOut.missingKeys.size === 0) return searched;
  const events = [...leftOut.missingKeys].flatMap(([type, keys]) =>
    GUESSES.map((guess) => ({ ...Object.fromEntries([...keys].map((key) => [key, guess])), type })),
  );
  const origins = Object.fromEntries(events.map(({ type }) => [type, 'guess' as const]));
  const limits = {
    ...options.limits,
    states: Math.min(STATES_MAX, options.limits?.states ?? Infinity),
  };
  try {
    const guessed = await search(withSamples(algorithm, { events, origins }), {
      ...options,
      property: STALE_INPUT,
      limits,
    });
    if (!guessed.result.violation) return searched;
    const verdicts = { ...result.verdicts, ...guessed.result.verdicts };
    return { ...guessed, result: { ...guessed.result, verdicts, properties: result.properties } };
  } catch (error) {
    // The guesses have led to another value that is missing.
    if (error instanceof QuorateError) return searched;
    throw error;
  }
}
