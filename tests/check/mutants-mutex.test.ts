/** Well-known mistakes, each made by changing a shipped machine, and each caught by the checker. */
import { lamportReceive, precedes, protocol, without } from 'quorate';
import type { ActionArgs, Algorithm, Id, GuardArgs, Stamped } from 'quorate';
import {
  lamport,
  lamportOmitLater,
  maekawa,
  maekawaBasic,
  maekawaPublished,
  raToken,
  ricartAgrawala,
  catalogue,
} from 'quorate/machines';
import { patched } from './election-cases.js';
import { claimsOf, judge, rows } from './mutex-cases.js';

/** All that the changed rules read, of whichever machine. */
interface ProtocolTypes {
  messages: { type: 'TOKEN'; served: number[] };
  context: {
    clock: number;
    stamp: number;
    awaited: Id[];
    blockers: Id[];
    holder: Stamped;
    requested: number[];
    served: number[] | null;
  };
}
type Event = { type: string; from: Id; stamp: number; number: number };
interface Rules {
  guards?: Record<string, (args: GuardArgs<ProtocolTypes, Event>) => boolean>;
  actions?: Record<string, (args: ActionArgs<ProtocolTypes, Event>) => void>;
}

const mutant = (algorithm: Algorithm, rules: Rules, chart = {}) =>
  patched(algorithm, chart, protocol<ProtocolTypes>().define(rules as object).implementations);

const tickOffIf = (counts: (args: ActionArgs<ProtocolTypes, Event>) => boolean): Rules => ({
  actions: {
    tickOff(args) {
      if (counts(args)) args.context.awaited = without(args.context.awaited, args.event.from);
    },
  },
});
const onlyReplies = tickOffIf(({ event }) => event.type === 'REPLY');

const hasMajority = ({ context }: GuardArgs<ProtocolTypes>) =>
  context.awaited.length < context.members.length / 2;
const request = ({ stamp, from }: Event) => ({ stamp, id: from });

/** A holder that looks for the next in line on each of these events only, and when it leaves. */
const searchingOn = (on: object) => ({
  states: {
    idle: { always: { guard: 'hasToken', target: 'resting' } },
    keeping: { always: [raToken.machine.config.states!.keeping.always, { target: 'resting' }] },
    resting: { tags: 'idle', on: { acquire: 'held', REQUEST: { actions: 'noteRequest' }, ...on } },
  },
});

const flags: Rules = {
  actions: {
    noteRequest: ({ context, event }) => (context.requested[event.from - 1] = 1),
    markServed() {},
    passToken({ context, send }) {
      const ring = [...context.members.slice(context.id), ...context.members];
      const next = ring.find((id) => id !== context.id && context.requested[id - 1])!;
      send(next, { type: 'TOKEN', served: context.served! });
      context.requested[next - 1] = 0;
      context.served = null;
    },
  },
};

const MUTANTS: Record<string, Algorithm> = {
  'lamport/wait-for-replies': mutant(lamport, onlyReplies),
  'lamport-omit-later/wait-for-replies': mutant(lamportOmitLater, onlyReplies),
  'lamport-omit-later/compare-clock-only': mutant(
    lamportOmitLater,
    tickOffIf(({ context, event }) => event.stamp > context.stamp),
  ),
  'ricart-agrawala/tie-defers': mutant(ricartAgrawala, {
    guards: { oursIsEarlier: ({ context, event }) => context.stamp <= event.stamp },
  }),
  'ricart-agrawala/tie-grants': mutant(ricartAgrawala, {
    guards: { oursIsEarlier: ({ context, event }) => context.stamp < event.stamp },
  }),
  'ricart-agrawala/compare-current-clock': mutant(ricartAgrawala, {
    guards: {
      oursIsEarlier: ({ context: { id, clock }, event }) =>
        precedes({ id, stamp: lamportReceive(clock, event.stamp) }, request(event)),
    },
  }),
  'ricart-agrawala/no-clock-update': mutant(ricartAgrawala, { actions: { catchUp() {} } }),
  'ricart-agrawala/majority-of-oks': mutant(ricartAgrawala, {
    guards: { allHaveAgreed: hasMajority },
  }),
  'majority-exclusive-votes': {
    ...mutant(maekawaBasic, { guards: { hasEveryVote: hasMajority } }),
    options: { quorums: { description: 'Everyone', resolve: (_, all) => all.map(() => all) } },
  },
  'maekawa/forget-inquire': mutant(maekawa, {
    guards: {
      holdsThatVote: ({ context, event }) =>
        context.blockers.length > 0 && !context.awaited.includes(event.from),
    },
  }),
  'maekawa/trust-stale-inquire': mutant(maekawa, { guards: { holdsThatVote: () => true } }),
  'maekawa-holder-only': mutant(maekawaPublished, {
    guards: { isEarliest: ({ context, event }) => precedes(request(event), context.holder) },
  }),
  'ra-token/overwrite-number': mutant(raToken, {
    actions: {
      noteRequest: ({ context, event }) => (context.requested[event.from - 1] = event.number),
    },
  }),
  'ra-token/search-on-exit-only': mutant(raToken, {}, searchingOn({})),
  // The shipped machine also searches when a token comes unasked, and that hides this mistake.
  'ra-token/flags-not-numbers': mutant(
    raToken,
    flags,
    searchingOn({ REQUEST: { actions: 'noteRequest', target: 'keeping' } }),
  ),
};

const mistakes = rows.filter(
  (row) =>
    !(row.algorithm in catalogue) &&
    Object.values(claimsOf(row)).some(({ verdict }) => verdict === 'breaks'),
);

test('every mistake of the reference has its mutant', () => {
  expect(new Set(mistakes.map((row) => row.algorithm))).toEqual(new Set(Object.keys(MUTANTS)));
});

test.each(mistakes)('$title', async (row) => {
  expect(await judge(MUTANTS[row.algorithm], row)).toEqual(claimsOf(row));
});
