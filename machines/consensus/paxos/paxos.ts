/**
 * Single-decree Paxos, as in Lamport, "Paxos Made Simple", 2001.
 *
 * A proposer first gets a majority of acceptors to promise its ballot, and then asks them to accept
 * a value. If any of them has accepted a value before, it must propose the latest such value. Two
 * majorities meet, so once a value is chosen every later ballot proposes it.
 *
 * The paper leaves progress to one distinguished proposer. Here a proposer that is outbid gives way
 * if its rival comes earlier in the list of proposers and is not suspected. No timer is needed.
 *
 * Assumes    storage that survives a restart; for progress only, reliable channels, a failure
 *            detector, and a majority of acceptors that stay up
 * Guarantees that only one value is ever decided, and that somebody proposed it
 * Costs      4a messages for each ballot with a acceptors, and one to each other proposer
 */
import {
  amend,
  canonicalJson,
  defineAlgorithm,
  including,
  type Algorithm,
  type Family,
  type Json,
} from '../../../packages/core/index.js';
import { acceptor } from './acceptor.js';
import { chart, ownerOf, rules } from './proposer.js';

const VALUES = ['red', 'blue', 'green', 'gold'];

const consensus: Family = {
  name: 'consensus',
  request: ({ id }) => ({ type: 'propose', value: VALUES[id - 1] ?? `colour ${id}` }),
  answers: { propose: 'decided' },
};

/** The values so far, each as JSON text. */
const withValue = (seen: string[], { value = null }: { type: string; value?: Json }): string[] =>
  including(seen, canonicalJson(value));

const textOf = (value: Json | undefined): string =>
  typeof value === 'string' ? value : JSON.stringify(value);

export const paxos = defineAlgorithm({
  name: 'paxos',
  family: consensus,
  roles: {
    proposer: { machine: rules.createMachine(chart), count: 2 },
    acceptor: { machine: acceptor, count: 3 },
  },
  description: 'Two phases of majority votes choose one value, whoever crashes.',
  traits: ['majority'],
  assumptions: ['reliable channels', 'a majority of acceptors is up'],
  cost: '4 per acceptor and ballot',
  durable: ['ballot', 'proposal', 'promised', 'accepted'],
  monitors: {
    proposed: { initial: [] as string[], on: { propose: withValue } },
    decided: { initial: [] as string[], on: { decided: withValue } },
  },
  properties: [
    {
      name: 'agreement',
      description: 'Only one value is ever decided.',
      always: ({ monitors }) => monitors.decided.length <= 1,
      explain: ({ monitors }) => `Both ${monitors.decided.join(' and ')} have been decided.`,
    },
    {
      name: 'validity',
      description: 'A decided value was proposed by somebody.',
      always: ({ monitors }) =>
        monitors.decided.every((value) => monitors.proposed.includes(value)),
    },
    {
      name: 'termination',
      description: 'Every live proposer that has proposed learns the decision.',
      eventually: { atMost: 0, of: ({ tags }) => tags.has('waiting') },
    },
    {
      name: 'someone-decides',
      description: 'Some proposer decides.',
      sometimes: ({ monitors }) => monitors.decided.length > 0,
    },
  ],
  waitsFor({ context, tags, state }) {
    if (!tags.has('waiting') || !('rival' in context)) return undefined;
    if (context.rival) return { message: 'the decision', from: [ownerOf(context, context.rival)] };
    const silent = context.acceptors.filter((id) => !context.answered.includes(id));
    const isPreparing = typeof state === 'object' && state.proposing === 'preparing';
    return { message: isPreparing ? 'PROMISE' : 'ACCEPTED', from: silent };
  },
  display: {
    tags: { waiting: 'waiting', decided: 'holding' },
    legend: { waiting: 'proposing', holding: 'decided', badge: 'its ballot, or its promise' },
    process({ context }) {
      if ('promised' in context) {
        const { promised, accepted } = context;
        return {
          state: promised > 0 ? `promised ${promised}` : undefined,
          badge: promised || null,
          notes: [accepted && `has ${textOf(accepted.value)} from ${accepted.ballot}`],
        };
      }
      const { ballot, proposal } = context;
      return {
        badge: ballot || null,
        notes: [ballot > 0 && `ballot ${ballot}`, proposal && `value ${textOf(proposal.value)}`],
      };
    },
    message({ type, ballot, accepted }) {
      if (type !== 'PROMISE') return undefined;
      const { value, ballot: earlier } = Object(accepted) as { value?: Json; ballot?: number };
      return `PROMISE(ballot ${textOf(ballot)}${accepted ? `, has ${textOf(value)} from ${earlier}` : ''})`;
    },
  },
});

const neverGivesWay = amend(chart, {
  states: {
    outbid: { always: { description: 'Tries again with a higher ballot', target: 'proposing' } },
  },
});

export const paxosDuelling: Algorithm = {
  ...paxos,
  name: 'paxos-duelling',
  roles: { ...paxos.roles, proposer: { machine: rules.createMachine(neverGivesWay), count: 2 } },
  description: 'Paxos in which every proposer that is outbid tries again at once.',
  bounds: { ballot: 3 },
  lesson: {
    flaw: 'Two proposers can outbid each other for ever, and nothing is decided.',
    command: 'quorate run duelling-proposers',
  },
};

export const paxosForgetful: Algorithm = {
  ...paxos,
  name: 'paxos-forgetful',
  description: 'Paxos whose acceptors keep their promises and values only in memory.',
  assumptions: ['reliable channels', 'no acceptor restarts'],
  durable: ['ballot', 'proposal'],
  lesson: {
    flaw: 'An acceptor that restarts forgets its value, and two values are decided.',
    command: 'quorate run forgetful-acceptor',
  },
};
