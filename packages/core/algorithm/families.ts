import { processName, type Id, type Message } from '../contract.js';
import type { ProcessView, Property, World } from './property.js';

/** Whether the application does its next event now, later, or not at all. */
export type Enablement = 'go' | 'wait' | 'skip';

/** A kind of protocol: what the application asks of a process, and what must hold. */
export interface Family {
  name: string;
  /** The event that one request sends. Without it, the processes run by themselves. */
  request?: string | ((process: { id: Id; members: readonly Id[] }, index: number) => Message);
  /** The event that follows a request after `hold`, as `release` follows `acquire`. */
  finish?: string;
  /** By default `go`. `tags` are those of the event's section, and `all` those of every section. */
  turn?(event: Message, tags: ReadonlySet<string>, all: readonly ReadonlySet<string>[]): Enablement;
  /** Tags that a machine of this family must have. */
  tags?: readonly string[];
  properties?: readonly Property[];
}

const running = (process: ProcessView, tag: string): boolean =>
  process.tags.has(tag) && !process.paused;

const namesOf = ({ processes }: World, tag: string): string =>
  processes
    .flatMap((process) => (running(process, tag) ? processName(process.id) : []))
    .join(' and ');

export const mutex: Family = {
  name: 'mutex',
  request: 'acquire',
  finish: 'release',
  tags: ['held'],
  turn({ type }, tags, all) {
    if (type === 'cancel') return tags.has('wanting') ? 'go' : 'skip';
    if (type !== 'acquire' && type !== 'release') return 'go';
    // The application is sequential: it does nothing while it waits for any section.
    if (all.some((section) => section.has('wanting'))) return 'wait';
    if (type === 'acquire') return tags.has('held') ? 'wait' : 'go';
    return tags.has('held') ? 'go' : 'skip';
  },
  properties: [
    {
      name: 'mutual-exclusion',
      description: 'At most one process is in the critical section.',
      always: { atMost: 1, of: (process) => running(process, 'held') },
      explain: (world) => `${namesOf(world, 'held')} are inside together.`,
    },
    {
      name: 'every-request-served',
      description: 'Every request of a live process is served.',
      eventually: { atMost: 0, of: (process) => process.tags.has('wanting') },
    },
    {
      name: 'someone-enters',
      description: 'Some process enters the critical section.',
      sometimes: { atLeast: 1, of: (process) => process.tags.has('held') },
    },
  ],
};

export const election: Family = {
  name: 'election',
  request: 'elect',
  tags: ['coordinator'],
  properties: [
    {
      name: 'one-leader',
      description: 'At most one process takes itself for the coordinator.',
      always: { atMost: 1, of: (process) => running(process, 'coordinator') },
      explain: (world) => `${namesOf(world, 'coordinator')} are coordinators at once.`,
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
