/** The words for what a result says of a plain machine. */
import type { CheckResult } from '../result.js';

/** Each phrase follows "in every schedule with". */
export const machineRestrictions = ({ sampled = [], assumptions = [] }: CheckResult): string[] => [
  ...(sampled.length > 0 ? [`sampled values of ${sampled.join(', ')}`] : []),
  ...assumptions,
];

export function machineRemarks({ verdicts, warnings = [] }: CheckResult): string[] {
  const { verdict, reason } = verdicts['nothing-throws'] ?? {};
  return [
    ...warnings.map(({ rule, message }) => `Warning (${rule}): ${message}`),
    ...(verdict === 'holds' && reason
      ? ['nothing-throws does not cover the actions that were not called.']
      : []),
  ];
}
