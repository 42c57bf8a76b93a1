import type { LeftOutReport } from '../semantics/index.js';

/** What a result did without, a line each. The command and the lab both show these. */
export function describeLeftOut(leftOut: LeftOutReport | undefined): string[] {
  if (!leftOut) return [];
  const { actors, actions, payloads, modules = [] } = leftOut;
  return [
    actors.length > 0 && `actors, replaced by their outcomes: ${actors.join(', ')}`,
    actions.length > 0 && `actions, not called: ${actions.join(', ')}`,
    modules.length > 0 &&
      `modules, replaced by inert stand-ins: ${modules.map(({ name, reason }) => `${name} (${reason})`).join(', ')}`,
    ...payloads.map(
      ({ read, declare }) =>
        `${read}, which was undefined. To declare it: fromMachine(machine, { ${declare} })`,
    ),
  ].filter((line) => line !== false);
}
