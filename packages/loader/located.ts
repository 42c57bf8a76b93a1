import type { CheckResult } from '../check/check.js';
import type { Algorithm } from '../core/index.js';
import { originOf } from './load.js';

type Placed<Finding> = Finding & {
  /** The `file:line` of the state. */
  place?: string;
};

export interface LocatedResult extends CheckResult {
  violation?: Placed<NonNullable<CheckResult['violation']>>;
  warnings?: Placed<NonNullable<CheckResult['warnings']>[number]>[];
}

/** The result for a machine that was loaded from a file, with each finding's place in the source. */
export function located(algorithm: Algorithm, result: CheckResult): LocatedResult {
  const origin = originOf(algorithm);
  if (!origin) return result;
  const placed = <Finding extends { state?: string; machine?: string }>(
    finding: Finding,
  ): Placed<Finding> => ({
    ...finding,
    place: (finding.state && origin.placeOf(finding.state, finding.machine)) || origin.place,
  });
  const { violation, warnings } = result;
  return { ...result, violation: violation && placed(violation), warnings: warnings?.map(placed) };
}

/** For people: each finding's sentence begins with its place, unless it has a nearer one. */
export function withPlacesInText(result: LocatedResult): LocatedResult {
  const led = (text: string, place?: string): string =>
    !place || /^[^\n"]+\.[cm]?[jt]sx?:\d+: /i.test(text) ? text : `${place}: ${text}`;
  const { violation, warnings } = result;
  return {
    ...result,
    violation: violation && {
      ...violation,
      explanation: led(violation.explanation, violation.place),
    },
    warnings: warnings?.map((each) => ({ ...each, message: led(each.message, each.place) })),
  };
}
