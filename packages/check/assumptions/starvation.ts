/** With a limit on requests, even an unfair lock serves them all in the end. */
import {
  processNamer,
  type ResolvedScenario,
  type Scenario,
  type Setup,
} from '../../core/index.js';
import { listOf } from '../../render/actors-story.js';

/** Two that take turns are enough to starve a third. */
const REQUESTERS_MAX = 3;

/** Whether a judged property says more when requests never end. */
export const canStarve = ({ family, properties, scenario }: Setup): boolean =>
  !scenario.forever &&
  properties.some(
    (property) =>
      family.properties?.includes(property) &&
      family.starvation?.some(({ name }) => name === property.name),
  );

const requestersIn = ({ nodes, requests }: ResolvedScenario): number[] =>
  nodes.filter((_, index) => requests[index] > 0);

/** What to change in a scenario to look for starvation, unless its requests were chosen. */
export function withEndlessRequests({ scenario }: Setup, asked: Scenario): Scenario | undefined {
  if (asked.requests !== undefined || scenario.script.length > 0) return undefined;
  const all = requestersIn(scenario);
  const chosen = [...all.slice(0, REQUESTERS_MAX - 1), all.at(-1)];
  const requests = scenario.nodes.map((id) => Number(chosen.includes(id)));
  return { requests, forever: true, start: undefined };
}

/** How a verdict names its requests. `endless` is a search that has found no starvation. */
export function requestLimitsOf(
  scenario: ResolvedScenario,
  endless?: { scenario: ResolvedScenario; bounds: Record<string, number> },
): string[] {
  const most = Math.max(...scenario.requests);
  const limit = scenario.script.length > 0 ? 'the script' : `${most} from each process`;
  if (!endless) return [`requests limited to ${limit}`];
  const ids = requestersIn(endless.scenario);
  const bounds = Object.entries(endless.bounds).map(([name, max]) => `${name} ≤ ${max}`);
  const within = bounds.length > 0 ? ` within ${listOf(bounds)}` : '';
  if (ids.length === requestersIn(scenario).length)
    return within ? [`endless requests${within}`] : [];
  const names = listOf(ids.map(processNamer(scenario)));
  return [`requests limited to ${limit}, or endless from ${names}${within}`];
}
