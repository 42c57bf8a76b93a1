/** Everything that a name can stand for, and what the page remembers. A name is only looked up here. */
import { catalogue } from '../../../machines/catalogue.js';
import type { Algorithm } from '../../core/index.js';
import { withSourceLocation } from '../../core/source-location.js';
import type { Branch } from './branch.js';
import { carryOut, type Plan } from './run.js';

/** The algorithm that was given to `quorate lab`. */
export interface OwnAlgorithm {
  algorithm: Algorithm;
  /** The address of its module. */
  url: string;
  /** Tries a plan where it can be stopped. If a move never finishes, gives the steps before it. */
  trial(plan: Plan): Promise<number | undefined>;
}

/** Keeps the user's work as JSON, beyond the life of the page. */
export interface Memory {
  get(key: string): unknown;
  set(key: string, value: unknown): void;
}

export interface Library {
  own?: OwnAlgorithm;
  memory?: Memory;
  /** The texts of the classic scenarios, by name. */
  scenarios(): Promise<Readonly<Record<string, string>>>;
}

export async function algorithmNamed(
  name: string,
  { own }: Library,
): Promise<Algorithm | undefined> {
  if (own?.algorithm.name === name) return own.algorithm;
  const key = name.toLowerCase();
  return Object.hasOwn(catalogue, key) ? catalogue[key]() : undefined;
}

/** Runs are repeatable, so what has finished in a trial cannot freeze the page. */
export async function run({ own }: Library, algorithm: Algorithm, plan: Plan): Promise<Branch> {
  const endlessAfter = algorithm === own?.algorithm ? await own.trial(plan) : undefined;
  try {
    return carryOut(algorithm, plan, { endlessAfter });
  } catch (error) {
    throw withSourceLocation(error);
  }
}
