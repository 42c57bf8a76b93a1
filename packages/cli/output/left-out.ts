import type { LeftOutReport } from '../../semantics/index.js';

/** What a result did without, as a remark for each kind. */
export function leftOutRemarks(leftOut: LeftOutReport | undefined): string[] {
  const { actors = [], actions = [], payloads = [] } = leftOut ?? {};
  return [
    actors.length > 0 &&
      `Left out: the actors ${actors.join(', ')}. Their outcomes stood in for them.`,
    actions.length > 0 && `Left out: the actions ${actions.join(', ')}. They were not called.`,
    ...payloads.map(
      ({ read, declare }) =>
        `Left out: ${read}, which was undefined. Declare it with fromMachine(machine, { ${declare} }).`,
    ),
  ].filter((remark) => remark !== false);
}
