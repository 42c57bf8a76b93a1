/** What the two bidding elections share: the bids, the rule that picks the winner, and the cheat. */
import {
  peers,
  undraft,
  protocol,
  without,
  type Display,
  type Id,
  type ProcessInput,
} from '../../packages/core/index.js';

/** Input for a single process. */
export interface Inputs {
  /** Its bid, from 1 to n, in place of a random one. */
  bid?: number;
  /** Makes it the late bidder, who sees the other bids and then bids so that this process wins. */
  cheatFor?: Id;
}

export interface Bidder {
  leader: Id | null;
  /** Its own bid, or 0 while it has none. */
  bid: number;
  /** The sum of the others' bids so far, modulo n. */
  sum: number;
  awaited: Id[];
  cheatFor: Id | null;
}

export function bidder(input: ProcessInput & Inputs): Bidder {
  const { members, bid, cheatFor = null } = input;
  if (bid !== undefined && !(Number.isInteger(bid) && bid >= 1 && bid <= members.length)) {
    throw new Error(`its bid must be a whole number from 1 to ${members.length}, not ${bid}`);
  }
  if (cheatFor !== null && !members.includes(cheatFor)) {
    throw new Error(`cheatFor must be the id of a member, such as ${input.id}, not ${cheatFor}`);
  }
  return { leader: null, bid: bid ?? 0, sum: 0, awaited: peers(input), cheatFor };
}

type Counting = Bidder & { members: readonly Id[] };

export function count(context: Counting, { from, bid }: { from: Id; bid: number }): void {
  context.sum = (context.sum + bid) % context.members.length;
  context.awaited = without(context.awaited, from);
}

const ranked = (members: readonly Id[]): Id[] => undraft(members).toSorted((a, b) => a - b);

/** With ids 1 to n, this is (sum mod n) + 1. */
const winnerOf = ({ members, sum, bid }: Counting): Id =>
  ranked(members)[(sum + bid) % members.length];

export const bids = protocol<{ messages: never; context: Bidder }>()
  .define({
    guards: {
      hasBid: ({ context }) => context.bid > 0,
      isCheat: ({ context }) => context.cheatFor !== null,
      hasEveryBid: ({ context }) => context.awaited.length === 0,
      hasWon: ({ context }) => context.awaited.length === 0 && winnerOf(context) === context.id,
    },
    actions: {
      drawBid: ({ context, draw }) => draw('bid', context.members.length),
      rigBid({ context }) {
        const { members, cheatFor, sum } = context;
        const wanted = ranked(members).findIndex((id) => id === cheatFor);
        context.bid = (wanted - sum + members.length) % members.length || members.length;
      },
      nameWinner({ context }) {
        context.leader = winnerOf(context);
        context.bid = context.sum = 0;
      },
    },
  })
  .upon('drawn', {
    actions: {
      keepBid({ context, event }) {
        context.bid = event.value + 1;
      },
    },
  });

export const lurking = {
  description: 'Cheats: waits to see every other bid',
  always: {
    description: 'Has seen every other bid, so makes the one that suits it',
    guard: 'hasEveryBid',
    actions: 'rigBid',
    target: 'tallying',
  },
} as const;

export const tallying = {
  description: 'Has shown its bid, and waits for all the others',
  always: [
    { description: 'Has every bid, and the sum picks it', guard: 'hasWon', target: '#coordinator' },
    {
      description: 'Has every bid, so follows the one that the sum picks',
      guard: 'hasEveryBid',
      target: '#follower',
    },
  ],
} as const;

export const outcomes = {
  follower: { id: 'follower', tags: 'follower', description: 'Has lost', entry: 'nameWinner' },
  coordinator: {
    id: 'coordinator',
    tags: 'coordinator',
    description: 'Has won',
    entry: 'nameWinner',
  },
} as const;

export const display: Display<Bidder> = {
  process: ({ context: { bid, cheatFor } }) => ({
    notes: [bid > 0 && `bid ${bid}`, cheatFor !== null && 'cheats'],
  }),
  // A draw counts from 0, and a bid from 1.
  drawn: (name, value) => (name === 'bid' ? value + 1 : value),
};
