import { describeLeftOut } from '../../render/left-out.js';
import type { LeftOutReport } from '../../semantics/index.js';
import { paint, print, wrap } from './output.js';

/** Says what a result did without. */
export function printLeftOut(leftOut: LeftOutReport | undefined): void {
  const lines = describeLeftOut(leftOut);
  if (lines.length === 0) return;
  print('  Left out:', ...lines.map((line) => paint('dim', `  - ${wrap(line, 4)}`)));
}
