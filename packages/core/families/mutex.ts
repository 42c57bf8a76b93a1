import type { Family } from './family.js';
import { isRunningWith, namesWith } from './tags.js';

export const mutex: Family = {
  name: 'mutex',
  request: 'acquire',
  finish: 'release',
  grant: { waiting: 'wanting', granted: 'held', cancel: 'cancel' },
  tags: ['held'],
  display: {
    tags: { held: 'holding', wanting: 'waiting', coordinator: 'leader', token: 'token' },
    legend: { holding: 'critical section', waiting: 'wants to enter', leader: 'coordinator' },
  },
  turn({ type }, tags, all) {
    if (type === 'cancel') return tags.has('wanting') ? 'go' : 'skip';
    if (type !== 'acquire' && type !== 'release') return 'go';
    // The application is sequential: it does nothing while it waits for any section.
    if (all.some((section) => section.has('wanting'))) return 'wait';
    // A process whose lease has run out is no longer inside, but its application is still at work.
    const isBusy = tags.has('held') || tags.has('lost');
    if (type === 'acquire') return isBusy ? 'wait' : 'go';
    return isBusy ? 'go' : 'skip';
  },
  properties: [
    {
      name: 'mutual-exclusion',
      description: 'At most one process is in the critical section.',
      always: { atMost: 1, of: (process) => isRunningWith(process, 'held') },
      explain: (world) => `${namesWith(world, 'held')} are inside together.`,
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
  starvation: [
    {
      name: 'every-request-served',
      description: 'Every request is served, however often the others ask.',
      leadsTo: {
        from: (process) => process.tags.has('wanting'),
        to: (process) => !process.tags.has('wanting'),
      },
    },
  ],
};
