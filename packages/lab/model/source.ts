/** What the page shows, as the little that is needed to make it again. It is data, never code. */
import { QuorateError, ScenarioError, suggest, type Scenario } from '../../core/index.js';
import { FLAG_NAMES, SCENARIO_FLAGS, scenarioOf } from '../../formats/flags.js';
import { parseBoolean } from '../../formats/words.js';
import type { Choice } from './branch.js';

/** The command line's scenario flags, as typed. An algorithm's option is `option.NAME`. */
export type Flags = Readonly<Record<string, string>>;

export type Clock = 'lamport' | 'vector';

export interface TextFile {
  name: string;
  text: string;
  /** It was given to `quorate lab`, so the server has the latest version. */
  given?: boolean;
}

export interface Source {
  /** A name in the catalogue, or that of the algorithm given to `quorate lab`. */
  algorithm?: string;
  /** The name of a classic scenario. */
  scenario?: string;
  /** A scenario, a trace, a typed diagram or a log. */
  file?: TextFile;
  flags?: Flags;
  choices?: readonly Choice[];
  /** For a log. */
  pattern?: string;
  /** Makes an exercise of the file's diagram, or else of one drawn from the flag `seed`. */
  exercise?: Clock;
}

export const FIRST_SOURCE: Source = { algorithm: 'ricart-agrawala' };

export function scenarioWith(flags: Flags = {}, base: Scenario = {}): Scenario {
  const values: Record<string, unknown> = {};
  for (const [key, text] of Object.entries(flags)) {
    const [, option] = /^option\.(.+)/.exec(key) ?? [];
    const name = FLAG_NAMES.find((known) => known === (option ? 'option' : key));
    if (!name) throw new QuorateError(`There is no setting "${key}". ${suggest(key, FLAG_NAMES)}`);
    const row = SCENARIO_FLAGS[name];
    const parse = typeof row === 'string' ? parseBoolean : row[2];
    try {
      values[name] = parse(option ? `${option}=${text}` : text, values[name] as never);
    } catch (error) {
      throw error instanceof QuorateError ? new ScenarioError([key], error.message) : error;
    }
  }
  return scenarioOf(values, base);
}

/** As the flag `faults` takes them. */
export const faultsText = (faults: Scenario['faults'] = {}): string =>
  Object.entries(faults)
    .map(([kind, count]) => (count === true ? kind : `${kind}=${count}`))
    .join(', ');

/** Whether a flag names single processes, or has a value for each. */
const isTiedToSize = ([name, text]: [string, string]): boolean =>
  /^(start|down)$/.test(name)
    ? text !== 'all'
    : /^(requests|quorums|option)/.test(name) && /\d\D+\d/.test(text);

/** The same algorithm at another size, without whatever named single processes. */
export function resized({ flags = {} }: Source, algorithm: string, nodes: number | string): Source {
  const kept = Object.entries(flags).filter((flag) => !isTiedToSize(flag));
  return { algorithm, flags: { ...Object.fromEntries(kept), nodes: String(nodes) } };
}

/** A new run of the same thing. An empty text takes a flag away. */
export function withFlags(source: Source, changes: Flags): Source {
  const flags = Object.entries({ ...source.flags, ...changes }).filter(([, text]) => text.trim());
  return { ...source, flags: Object.fromEntries(flags), choices: undefined };
}
