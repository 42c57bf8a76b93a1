/** A scenario as flags. The command line, the lab's settings and its links all use these. */
import type { JsonObject } from '../core/contract.js';
import type { Scenario } from '../core/scenario/scenario.js';
import * as words from './value-parsers.js';

/** The values of the scenario flags, already parsed. */
export type ScenarioFlags = Omit<
  Scenario,
  'roles' | 'options' | 'inputs' | 'script' | 'schedule' | 'order' | 'forever'
> & {
  option?: JsonObject;
  quorums?: JsonObject[string];
};

function parseOption(text: string, previous: JsonObject = {}): JsonObject {
  const [name, ...value] = text.split('=');
  if (!name.trim()) words.refuse('name=value', text);
  const parsed = value.length > 0 ? words.parseValue(value.join('=').trim()) : true;
  return { ...previous, [name.trim()]: parsed };
}

/** A kind of quorum, or the sets themselves: `1,2/2,3/1,3`, or the same as JSON. */
function parseQuorums(text: string): JsonObject[string] {
  const typed = text.trim();
  if (/^[[{]/.test(typed)) return words.parseValue(typed);
  return /\d/.test(typed) ? typed.split(/[/;|]/).map(words.parseProcesses) : typed.toLowerCase();
}

type Row = [value: string, description: string, parse: (text: string, previous: never) => unknown];

// prettier-ignore
export const SCENARIO_FLAGS: Record<keyof ScenarioFlags, Row | string> = {
  nodes: ['<n|ids>', 'how many processes, their ids in ring order, or counts by role: 5 or 3,1,2 or acceptor=5', words.parseNodes],
  requests: ['<n|list>', 'requests per process: 2, or 2,1,0 for three processes, or forever', words.parseRequests],
  start: ['<ids|all>', 'who begins an election or makes a request', words.parseStart],
  down: ['<ids>', 'who is crashed from the beginning', words.parseProcesses],
  sections: ['<names>', 'named critical sections, such as a,b', words.parseNames],
  delay: ['<time|range>', 'how long a message takes: 1 or 1..10', words.parseDelay],
  hold: ['<time>', 'time inside the critical section', words.parseWhole],
  think: ['<time>', 'time between the end of one request and the next', words.parseWhole],
  jitter: ['<time>', 'each task waits up to this much longer, by the seed', words.parseWhole],
  partialSends: 'a crash from --faults may lose messages of its last step; always so in check and sweep',
  skew: 'most seeds make some processes and channels far faster than others; always so in sweep',
  serial: 'the network carries one message at a time',
  drift: ['<fraction>', 'clocks run fast or slow by up to this much: 0.05 or 5%', words.parseFraction],
  seed: ['<n>', 'the seed of all delays, draws and faults', words.parseWhole],
  faults: ['<budgets>', 'such as loss=1,reorder or crash:acceptor=1; also duplicate, recover, restart, pause, partition, heal, early', (text, previous: object) => ({ ...previous, ...words.parseFaults(text) })],
  until: ['<time>', 'stop at this time, or after steps=N', words.parseUntil],
  property: ['<name>', 'judge only this property, or several: a,b', (text) => text.trim()],
  option: ['<name=value>', 'an option of the algorithm; may be repeated', parseOption],
  quorums: ['<kind|sets>', "Maekawa's quorums: grid, majority, or your own as 1,2/2,3/1,3", parseQuorums],
};

export const FLAG_NAMES = Object.keys(SCENARIO_FLAGS) as (keyof ScenarioFlags)[];

/** The scenario that the flags describe, on top of `base`. */
export function scenarioOf(flags: ScenarioFlags, base: Scenario = {}): Scenario {
  const given = FLAG_NAMES.filter((name) => flags[name] !== undefined);
  const { option, quorums, ...settings }: ScenarioFlags = Object.fromEntries(
    given.map((name) => [name, flags[name]]),
  );
  const scenario = { ...base, ...settings };
  if (option || quorums)
    scenario.options = { ...base.options, ...option, ...(quorums && { quorums }) };
  // A list of requests and `start` both say who takes part, and the flag has the last word.
  if (Array.isArray(flags.requests) && !flags.start) delete scenario.start;
  if (flags.start && !flags.requests && Array.isArray(base.requests)) delete scenario.requests;
  if (flags.requests !== undefined) delete scenario.forever;
  return scenario;
}
