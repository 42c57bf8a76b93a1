/** An ordinary XState machine, which is an application by itself. See `fromMachine`. */
import type { ProcessView, Property } from '../algorithm/property.js';
import { stateName } from '../algorithm/statechart.js';
import { messageOf, UnhandledRejectionError } from '../errors.js';
import { withSourceLocation } from '../source-location.js';
import type { Family } from './family.js';

const never = (
  name: string,
  description: string,
  isFaulty: (process: ProcessView) => boolean,
  explain: (process: ProcessView) => string,
): Property => ({
  name,
  description,
  always: { atMost: 0, of: isFaulty },
  explain: ({ processes }) => explain(processes.find(isFaulty)!),
});

const failureOf = ({ error }: ProcessView): string => messageOf(withSourceLocation(error));

export const standalone: Family = {
  name: 'machine',
  display: { alone: true },
  properties: [
    never(
      'nothing-throws',
      'No action or guard throws.',
      ({ error }) => error !== undefined && !(error instanceof UnhandledRejectionError),
      failureOf,
    ),
    never(
      'rejections-handled',
      'Every actor that can fail has an onError.',
      ({ error }) => error instanceof UnhandledRejectionError,
      failureOf,
    ),
    never(
      'no-dead-end',
      'Every state that nothing can leave is final.',
      ({ isStuck }) => isStuck?.() === true,
      ({ state }) =>
        `The machine is stuck in "${stateName(state)}": it is not final, and no event, timer or actor can move it.`,
    ),
  ],
};
