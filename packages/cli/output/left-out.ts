import type { LeftOutReport } from '../../semantics/index.js';
import { paint, print, wrap } from './output.js';

/** Says what a result did without. */
export function printLeftOut(leftOut: LeftOutReport | undefined): void {
  if (!leftOut) return;
  const { actors, actions, payloads } = leftOut;
  const lines = [
    actors.length > 0 && `actors, replaced by their outcomes: ${actors.join(', ')}`,
    actions.length > 0 && `actions, not called: ${actions.join(', ')}`,
    ...payloads.map(
      ({ read, declare }) =>
        `${read}, which was undefined. To declare it: fromMachine(machine, { ${declare} })`,
    ),
  ].filter((line) => line !== false);
  print('  Left out:', ...lines.map((line) => paint('dim', `  - ${wrap(line, 4)}`)));
}
