import type { ProcessView, Property } from '../algorithm/property.js';
import { processName, type Id } from '../contract.js';
import type { Family } from './family.js';
import { isRunningWith, namesWith } from './tags.js';

export const election: Family = {
  name: 'election',
  request: 'elect',
  tags: ['coordinator'],
  display: {
    tags: { coordinator: 'leader', electing: 'waiting' },
    requests: ['resign'],
    legend: { waiting: 'electing', leader: 'coordinator', badge: 'its leader' },
    process({ id, context: { leader } }) {
      if (typeof leader !== 'number') return {};
      const name = processName(leader);
      return { notes: [leader !== id && `leader ${name}`], badge: name };
    },
  },
  properties: [
    {
      name: 'one-leader',
      description: 'At most one process takes itself for the coordinator.',
      always: { atMost: 1, of: (process) => isRunningWith(process, 'coordinator') },
      explain: (world) => `${namesWith(world, 'coordinator')} are coordinators at once.`,
    },
    {
      name: 'someone-wins',
      description: 'Some process becomes the coordinator.',
      sometimes: { atLeast: 1, of: (process) => process.tags.has('coordinator') },
    },
  ],
};

/** Who ought to win, given the processes that have not crashed. */
export type Winner<Context> = (processes: readonly ProcessView<Context>[]) => Id | undefined;

export const highestId: Winner<unknown> = (processes) => Math.max(...processes.map(({ id }) => id));
export const lowestId: Winner<unknown> = (processes) => Math.min(...processes.map(({ id }) => id));

/** The liveness of an election. Without a rightful winner, any live process may lead. */
export function agreement(winner?: Winner<ProcessView['context']>): Property {
  const named = (process: ProcessView): unknown => process.context.leader ?? null;
  return {
    name: 'agreement',
    description: 'In the end every live process names the rightful leader and stops electing.',
    eventually({ processes }) {
      if (processes.length === 0) return true;
      const leader = named(processes[0]);
      return (
        processes.every((process) => named(process) === leader && !process.tags.has('electing')) &&
        processes.some((process) => process.id === leader) &&
        (winner?.(processes) ?? leader) === leader
      );
    },
    explain({ processes }) {
      const stances = processes.map((process) => {
        const leader = named(process);
        const stance = `names ${typeof leader === 'number' ? processName(leader) : 'nobody'}`;
        const electing = process.tags.has('electing') ? ' and is still electing' : '';
        return `${processName(process.id)} ${stance}${electing}`;
      });
      const rightful = winner?.(processes);
      const due = rightful === undefined ? '' : ` The rightful leader is ${processName(rightful)}.`;
      return `${stances.join('; ')}.${due}`;
    },
  };
}
