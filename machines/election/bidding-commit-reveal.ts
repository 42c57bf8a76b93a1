/**
 * Election by bidding, with the commitments of Blum, "Coin Flipping by Telephone", 1981.
 *
 * Everyone first sends a salted hash of its bid, and reveals the bid only when it has every
 * commitment. By then it is too late to change a bid, so seeing the others' is of no use.
 *
 * Assumes    reliable FIFO channels, no crashes, and a host whose draws nobody can predict
 * Guarantees all name the same leader. A cheat can stall the election, but cannot pick the winner
 * Costs      2n(n−1) messages, in two delays
 */
import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils.js';
import {
  defineAlgorithm,
  peers,
  undraft,
  protocol,
  without,
  type Id,
} from '../../packages/core/index.js';
import { matchesState } from '../../packages/core/xstate/index.js';
import {
  bidder,
  bids,
  count,
  display,
  lurking,
  outcomes,
  tallying,
  type Bidder,
  type Inputs,
} from './bids.js';

type Message = { type: 'COMMIT'; hash: string } | { type: 'REVEAL'; bid: number; salt: number };

interface Context extends Bidder {
  salt: number;
  uncommitted: Id[];
  /** The commitments whose bids are not revealed yet, by position in `members`. */
  hashes: (string | null)[];
}

// The id is hashed too, so that nobody can copy another's commitment and then its bid.
const hashOf = (id: Id, { bid, salt }: { bid: number; salt: number }): string =>
  bytesToHex(sha256(utf8ToBytes(`${id} ${bid} ${salt}`)));

const rules = protocol<{ messages: Message; context: Context; options: Inputs }>()
  .include(bids)
  .define({
    guards: { allHaveCommitted: ({ context }) => context.uncommitted.length === 0 },
    actions: {
      drawSalt: ({ draw }) => draw('salt', Number.MAX_SAFE_INTEGER),
      reveal({ context, broadcast }) {
        broadcast({ type: 'REVEAL', bid: context.bid, salt: context.salt });
        context.salt = 0;
      },
    },
  })
  .upon('drawn', {
    actions: {
      commit({ context, event, broadcast }) {
        context.salt = event.value;
        broadcast({ type: 'COMMIT', hash: hashOf(context.id, context) });
      },
    },
  })
  .upon('COMMIT', {
    guards: { isFirstCommitment: ({ context, event }) => context.uncommitted.includes(event.from) },
    actions: {
      keepHash({ context, event }) {
        context.hashes[undraft(context.members).indexOf(event.from)] = event.hash;
        context.uncommitted = without(context.uncommitted, event.from);
      },
    },
  })
  .upon('REVEAL', {
    guards: {
      matchesHash: ({ context, event }) =>
        context.hashes[context.members.indexOf(event.from)] === hashOf(event.from, event),
    },
    actions: {
      addBid({ context, event }) {
        context.hashes[undraft(context.members).indexOf(event.from)] = null;
        count(context, event);
      },
    },
  });

const machine = rules.createMachine({
  id: 'bidding-commit-reveal',
  context: (input) => ({
    ...bidder(input),
    salt: 0,
    uncommitted: peers(input),
    hashes: input.members.map(() => null),
  }),
  initial: 'idle',
  states: {
    idle: {
      tags: 'follower',
      description: 'Has heard of no election',
      on: {
        elect: { description: 'Opens the bidding', target: 'electing' },
        COMMIT: {
          description: 'Keeps the commitment, and joins in',
          actions: 'keepHash',
          target: 'electing',
        },
      },
    },
    electing: {
      tags: 'electing',
      description: 'Takes part in the bidding',
      on: {
        COMMIT: {
          description: 'Keeps the commitment',
          guard: 'isFirstCommitment',
          actions: 'keepHash',
        },
        REVEAL: [
          {
            description: 'Finds that the bid matches its commitment, and adds it',
            guard: 'matchesHash',
            actions: 'addBid',
          },
          { description: 'Has no commitment that matches this bid, so refuses it' },
        ],
      },
      initial: 'choosing',
      states: {
        choosing: {
          description: 'Decides how to come by its bid',
          always: [
            { description: 'Was given its bid', guard: 'hasBid', target: 'salting' },
            { description: 'Draws a bid', actions: 'drawBid', target: 'drawing' },
          ],
        },
        drawing: {
          description: 'Waits for its random bid',
          on: {
            drawn: { description: 'Keeps its bid secret', actions: 'keepBid', target: 'salting' },
          },
        },
        salting: {
          description: 'Waits for the random salt that hides its bid',
          entry: 'drawSalt',
          on: {
            drawn: {
              description: 'Sends everyone the hash of its bid',
              actions: 'commit',
              target: 'committed',
            },
          },
        },
        committed: {
          description: 'Waits for every commitment',
          always: [
            { description: 'Cheats: holds its bid back', guard: 'isCheat', target: 'lurking' },
            {
              description: 'Has every commitment, so reveals its bid',
              guard: 'allHaveCommitted',
              target: 'tallying',
            },
          ],
        },
        lurking,
        tallying: { ...tallying, entry: 'reveal' },
      },
    },
    ...outcomes,
  },
});

export const biddingCommitReveal = defineAlgorithm({
  name: 'bidding-commit-reveal',
  family: 'election',
  machine,
  description: 'Bidding in which everyone commits to a hash before any bid is shown.',
  traits: ['complete graph', 'random'],
  assumptions: ['reliable channels', 'FIFO', 'no crashes'],
  cost: '2n(n−1)',
  properties: [
    {
      name: 'no-early-reveal',
      description: 'Nobody reveals its bid before it has every commitment.',
      always: {
        atMost: 0,
        of: ({ state, context }) =>
          context.uncommitted.length > 0 && matchesState('electing.tallying', state),
      },
    },
  ],
  // No rule depends on which salt was drawn, so the checker tries one.
  bounds: { salt: 0 },
  display: {
    ...display,
    message: ({ type, hash, bid }) =>
      typeof hash === 'string'
        ? `${type}(${hash.slice(0, 4)}…)`
        : type === 'REVEAL'
          ? `${type}(bid ${Number(bid)})`
          : undefined,
  },
  waitsFor: ({ context: { uncommitted, awaited } }) =>
    uncommitted.length > 0
      ? { message: 'COMMIT', from: uncommitted }
      : { message: 'REVEAL', from: awaited },
});
