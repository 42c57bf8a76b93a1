/** What Lamport clocks and vector clocks share: their events and their family. */
import { peers, type Family, type Id } from '../../packages/core/index.js';

/** What the application does. `name` and `arrival` only label the event and its receipt. */
export type ClockEvent =
  { type: 'local'; name?: string } | { type: 'send'; to: Id; name?: string; arrival?: string };

/** A clock, and the timestamps of what directly happened before the latest event. */
export interface ClockContext<Time> {
  clock: Time;
  /** The process's previous event and, for a receipt, the send. Only the properties read them. */
  causes: Time[];
}

export const clocks: Family = {
  name: 'clocks',
  // Every third event is local. The others are sends, to each peer in turn.
  request(process, index) {
    const others = peers(process);
    const turn = process.members.indexOf(process.id) + index;
    const isLocal = turn % 3 === 2 || others.length === 0;
    return isLocal ? { type: 'local' } : { type: 'send', to: others[turn % others.length] };
  },
  properties: [
    {
      name: 'someone-receives',
      description: 'Some event has a cause in another process.',
      sometimes: { atLeast: 1, of: ({ context }) => (context.causes as unknown[]).length > 1 },
    },
  ],
};
