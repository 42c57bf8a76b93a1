/**
 * Attiya, Bar-Noy and Dolev, "Sharing Memory Robustly in Message-Passing Systems", 1995, with the
 * many writers of Lynch and Shvartsman, 1997.
 *
 * Every operation first asks a majority of replicas for their versions, and then stores one at a
 * majority. A write stores its value under a higher timestamp. A read stores the newest version that
 * it saw, so that no later read can see an older one.
 *
 * Assumes    storage that survives a restart; for progress only, reliable channels and a majority of
 *            replicas that stay up
 * Guarantees a linearizable register
 * Costs      4r messages and four delays for each operation, with r replicas
 */
import {
  defineAlgorithm,
  including,
  linearizable,
  registerModel,
  without,
  type Algorithm,
  type Family,
  type Id,
  type Json,
  type Monitor,
} from '../../../packages/core/index.js';
import { chart, returnValue, rules } from './client.js';
import type { Version } from './messages.js';
import { replica } from './replica.js';

const register: Family = {
  name: 'register',
  // Even clients only read. Odd ones write and read in turn, and client 1 writes 101, 102, …
  request: ({ id }, index) =>
    id % 2 === 1 && index % 2 === 0
      ? { type: 'write', value: 100 * id + index / 2 + 1 }
      : { type: 'read' },
  turn: (_event, tags) => (tags.has('busy') ? 'wait' : 'go'),
  answers: { read: 'return', write: 'return' },
};

const { monitors, properties } = linearizable(registerModel());

/** The clients whose call is still open. */
const callers: Monitor<Id[]> = {
  initial: [],
  on: {
    read: (ids, { node }) => including(ids, node),
    write: (ids, { node }) => including(ids, node),
    return: (ids, { node }) => without(ids, node),
    crash: (ids, { node }) => without(ids, node),
  },
};

const valueText = (value: Json): string =>
  typeof value === 'string' ? value : JSON.stringify(value);
const versionText = ({ counter, value }: Version): string =>
  counter === 0 ? 'nothing' : `${valueText(value)} stamped ${counter}`;

export const abdRegister = defineAlgorithm({
  name: 'abd-register',
  family: register,
  roles: {
    client: { machine: rules.createMachine(chart), count: 2 },
    replica: { machine: replica, count: 3 },
  },
  description: 'A linearizable register on a majority of replicas, with no leader.',
  traits: ['majority', 'leaderless'],
  assumptions: ['reliable channels', 'a majority of replicas is up'],
  cost: '4 per replica and operation',
  defaults: { requests: 2 },
  durable: ['operation', 'written', 'version'],
  monitors: { ...monitors, callers },
  properties: [
    ...properties,
    {
      name: 'every-call-returns',
      description: 'Every operation of a live client returns.',
      eventually: { atMost: 0, of: ({ tags }) => tags.has('busy') },
    },
    {
      name: 'results-are-output',
      description: 'The application hears the result of every operation of a live client.',
      eventually: ({ monitors }) => monitors.callers.length === 0,
    },
    {
      name: 'someone-stores',
      description: 'Some replica stores a written value.',
      sometimes: { atLeast: 1, of: ({ state }) => state === 'holding' },
    },
  ],
  waitsFor({ context, tags }) {
    if (!tags.has('busy') || !('replicas' in context)) return undefined;
    const silent = context.replicas.filter((id) => !context.answered.includes(id));
    return { message: tags.has('querying') ? 'VALUE' : 'STORED', from: silent };
  },
  display: {
    tags: { busy: 'waiting' },
    legend: { waiting: 'has an operation open', badge: 'its timestamp' },
    process({ context, state, tags }) {
      if ('version' in context) {
        const { counter } = context.version;
        return counter === 0 ? {} : { badge: counter, state: versionText(context.version) };
      }
      const { answered, replicas, newest } = context;
      const progress = tags.has('busy') && `${answered.length} of ${replicas.length} answers`;
      return {
        state: typeof state === 'string' ? state : Object.keys(state)[0],
        notes: [newest.counter > 0 && versionText(newest), progress],
      };
    },
    output: ({ value }) => (value === undefined ? 'has written' : `has read ${valueText(value)}`),
    message({ type, operation, version }) {
      if (operation === undefined) return undefined;
      return version ? `${type}(${versionText(version as Version)})` : type;
    },
  },
});

const { querying } = chart.states!.reading.states!;
const withoutWriteBack = rules.createMachine({
  ...chart,
  states: {
    ...chart.states,
    reading: {
      ...chart.states!.reading,
      states: { querying: { ...querying, always: returnValue } },
    },
  },
});

export const abdNoWriteBack: Algorithm = {
  ...abdRegister,
  name: 'abd-no-write-back',
  roles: { ...abdRegister.roles, client: { machine: withoutWriteBack, count: 2 } },
  description: 'The ABD register, but a read returns the newest value without storing it.',
  cost: '2 per replica for a read',
  lesson: {
    flaw: 'A read returns a new value, and a later read returns the old one.',
    command: 'quorate check abd-no-write-back',
  },
};
