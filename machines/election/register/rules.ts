/** The messages, memory and named rules of a node of the register election. */
import {
  including,
  protocol,
  undraft,
  without,
  type ActionArgs,
  type Id,
  type ProcessInput,
} from '../../../packages/core/index.js';
import {
  counterFloor,
  leaderContext,
  leaderRules,
  timingOf,
  type LeaderContext,
  type LeaderEvent,
} from '../leases.js';
import {
  EMPTY_RECORD,
  isBlank,
  recordIn,
  type LeaseRecord,
  type RegisterMessage,
} from './register.js';

export type ElectionMessage = RegisterMessage | { type: 'VOLUNTEER'; term: number };

/** What nodes say to each other. The register is reached through the transport. */
export const electionMessages: ElectionMessage[] = [{ type: 'VOLUNTEER', term: 0 }];

/** What the record carries for a lock beside the election. Without one, these never change. */
export interface RosterContext {
  /** At the coordinator: who may hold a lock, or `null` if that is not known. */
  clients: Id[] | null;
  /** Whom a successor is sure to wait for. `null` is everyone. */
  enrolled: Id[] | null;
  /** For a new coordinator: who may hold a lock from an earlier term. */
  roster: Id[] | null;
  /** How many grants this node holds. */
  holdings: number;
}

export interface ElectionContext extends LeaderContext, RosterContext {
  register: Id;
  /** The node leads only while no other is willing to. */
  reluctant: boolean;
  /** The term and the round of the record as it was last seen, which a write must still find. */
  seenTerm: number;
  seenRound: number;
  /** That record's roster. */
  inherited: Id[] | null;
  /** That record is known to back no lease. */
  free: boolean;
}

export interface Options {
  lease?: number;
  /** Whether this node is reluctant, or in a simulation, how many of the first nodes are. */
  reluctant?: boolean | number;
}

export function electionContext(input: ProcessInput & Options): ElectionContext {
  const timing = timingOf(0, input.maxDelay, input.lease);
  const { id, roles, reluctant = 0 } = input;
  return {
    // Its own clock plays no part in its numbers, so a fast one cannot raise them.
    ...leaderContext(timing, counterFloor(input.stored?.highest)),
    register: roles!.register[0],
    reluctant: typeof reluctant === 'boolean' ? reluctant : roles!.node.indexOf(id) < reluctant,
    seenTerm: 0,
    seenRound: 0,
    inherited: null,
    free: false,
    clients: null,
    enrolled: null,
    roster: null,
    holdings: 0,
  };
}

/** The record stays small. With more clients it names none, and a successor waits for all leases. */
const ROSTER_MAX = 64;

type Types = {
  messages: ElectionMessage;
  context: ElectionContext;
  events: LeaderEvent;
  options: Options;
};
type Context = ActionArgs<Types>['context'];
type Send = ActionArgs<Types>['send'];

function swap(context: Context, record: Partial<LeaseRecord>, send: Send): void {
  const { register, seenTerm: afterTerm, seenRound: afterRound } = context;
  const { term, round, id: holder, highest, reluctant } = context;
  const own = { ...EMPTY_RECORD, term, round, holder, highest, reluctant };
  send(register, { type: 'SWAP', afterTerm, afterRound, ...recordIn({ ...own, ...record }) });
}

const common = (ids: readonly Id[] | null, others: readonly Id[] | null): Id[] | null =>
  ids && others ? ids.filter((id) => others.includes(id)) : ((ids ?? others)?.slice() ?? null);

const isSeen = ({ seenTerm, seenRound }: ElectionContext, record: LeaseRecord): boolean =>
  record.term === seenTerm && record.round === seenRound;

/** The roster for a record of which this node is the holder. */
function rosterOf({ clients, id }: Context): Id[] | null {
  return clients && clients.length <= ROSTER_MAX ? without(clients, id) : null;
}

function sendRenewal(context: Context, send: Send): void {
  const roster = rosterOf(context);
  // Whoever this write leaves out may be granted nothing, even if no answer comes.
  context.enrolled = common(undraft(context.enrolled), roster);
  swap(context, { roster }, send);
}

export const electionRules = protocol<Types>()
  .include(leaderRules)
  .define({
    delays: { silence: ({ context }) => 2 * context.timing.roundTrip },
    guards: {
      isReluctant: ({ context }) => context.reluctant,
      hasNewClient: ({ context: { id, clients, enrolled } }) =>
        enrolled !== null &&
        clients !== null &&
        clients.some((each) => each !== id && !enrolled.includes(each)),
    },
    actions: {
      read: ({ context, send }) => send(context.register, { type: 'READ' }),
      noteFree({ context }) {
        context.free = true;
      },
      forgetTerm({ context }) {
        context.leader = context.enrolled = null;
        context.term = context.round = context.secured = context.drainBeats = 0;
      },
      claim({ context, send }) {
        context.term = ++context.highest;
        context.round = 1;
        const roster = context.inherited && without(context.inherited, context.id);
        swap(context, { roster, highest: context.term + context.headroom }, send);
      },
      writeRenewal({ context, send }) {
        context.round++;
        sendRenewal(context, send);
      },
      repeatRenewal: ({ context, send }) => sendRenewal(context, send),
      stepDown({ context }) {
        const roster = rosterOf(context);
        context.inherited = roster && context.holdings > 0 ? including(roster, context.id) : roster;
        context.leader = null;
        context.round++;
      },
      writeVacancy({ context, event, send }) {
        const { successor } = event as { successor?: Id };
        swap(context, { holder: 0, roster: context.inherited, successor }, send);
      },
      // A successor takes it that a holder's locks end with its lease.
      depose: ({ raise }) => raise({ type: 'deposed' }),
    },
  })
  .upon('VALUE', {
    guards: {
      isSeenRecord: ({ context, event }) => isSeen(context, event),
      isOldRecord({ context, event }) {
        // Blank records have no order, and any new one tells of another loss.
        if (isBlank(event)) return isSeen(context, event) && (context.free || !event.abandoned);
        const { seenTerm, seenRound } = context;
        return event.term < seenTerm || (event.term === seenTerm && event.round <= seenRound);
      },
      isLeftToAnother: ({ context, event }) =>
        event.successor !== undefined &&
        event.successor !== context.id &&
        !event.abandoned &&
        !isSeen(context, event),
      backsNoLease: ({ context, event }) =>
        event.abandoned ||
        (event.holder === 0 && !isBlank(event)) ||
        event.holder === context.id ||
        (context.free && isSeen(context, event)),
      isOurWrite: ({ context, event }) =>
        event.holder === context.id && event.term === context.term && event.round === context.round,
      isOurVacancy: ({ context, event }) => event.holder === 0 && event.term === context.term,
      isAnothersTurn: ({ context, event }) =>
        event.term > context.term || (event.term === context.term && event.holder !== context.id),
    },
    actions: {
      noteVersion({ context, event }) {
        context.seenTerm = event.term;
        context.seenRound = event.round;
      },
      noteRecord({ context, event }) {
        context.free &&= isSeen(context, event);
        context.inherited = event.abandoned ? [] : event.roster;
        context.seenTerm = event.term;
        context.seenRound = event.round;
        context.highest = Math.max(context.highest, event.highest, event.floor);
      },
      follow({ context, event: { holder, term, round, reluctant }, send }) {
        context.leader = holder || null;
        context.term = holder && term;
        context.round = round;
        if (reluctant && !context.reluctant && context.eligible)
          send(holder, { type: 'VOLUNTEER', term });
      },
      takeOffice({ context, event }) {
        context.leader = context.id;
        context.highest = event.highest;
        context.roster = event.roster && including(event.roster, context.id);
        context.inherited = null;
        context.free = false;
      },
      secure({ context, event }) {
        context.secured = event.highest;
        context.enrolled = event.roster;
      },
    },
  })
  .upon('VOLUNTEER', {
    guards: { isForThisTerm: ({ context, event }) => event.term === context.term },
  });
