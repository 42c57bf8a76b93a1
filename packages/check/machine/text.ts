/** The words for what a result says of a plain machine. */
import type { CheckResult } from '../result.js';

export function machineRemarks({ verdicts, warnings = [] }: CheckResult): string[] {
  const { verdict, reason } = verdicts['nothing-throws'] ?? {};
  return [
    ...warnings.map(({ rule, message }) => `Warning (${rule}): ${message}`),
    ...(verdict === 'holds' && reason
      ? ['nothing-throws does not cover the actions that were not called.']
      : []),
  ];
}
