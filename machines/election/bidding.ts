/**
 * Election by bidding, in which every process has the same chance whatever its id.
 *
 * Everyone draws a bid from 1 to n and tells all the others. The sum of the bids, modulo n, picks
 * the winner. One bid that is uniform and independent of the rest makes the winner uniform.
 *
 * Assumes    reliable channels, no crashes, and that nobody waits to see the other bids
 * Guarantees all name the same leader
 * Costs      n(n−1) messages, in one delay
 * Flaw       whoever bids last can pick the winner
 */
import { defineAlgorithm, protocol } from '../../packages/core/index.js';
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

type Message = { type: 'BID'; bid: number };

const rules = protocol<{ messages: Message; context: Bidder; options: Inputs }>()
  .include(bids)
  .define({
    actions: { sendBid: ({ context, broadcast }) => broadcast({ type: 'BID', bid: context.bid }) },
  })
  .upon('BID', {
    guards: { isAwaited: ({ context, event }) => context.awaited.includes(event.from) },
    actions: { addBid: ({ context, event }) => count(context, event) },
  });

const machine = rules.createMachine({
  id: 'bidding',
  context: bidder,
  initial: 'idle',
  states: {
    idle: {
      tags: 'follower',
      description: 'Has heard of no election',
      on: {
        elect: { description: 'Opens the bidding', target: 'electing' },
        BID: { description: 'Adds the bid, and joins in', actions: 'addBid', target: 'electing' },
      },
    },
    electing: {
      tags: 'electing',
      description: 'Takes part in the bidding',
      on: {
        BID: { description: 'Adds the bid to its sum', guard: 'isAwaited', actions: 'addBid' },
      },
      initial: 'choosing',
      states: {
        choosing: {
          description: 'Decides how to come by its bid',
          always: [
            { description: 'Cheats: holds its bid back', guard: 'isCheat', target: 'lurking' },
            { description: 'Tells everyone its bid', guard: 'hasBid', target: 'tallying' },
            { description: 'Draws a bid', actions: 'drawBid', target: 'drawing' },
          ],
        },
        drawing: {
          description: 'Waits for its random bid',
          on: {
            drawn: {
              description: 'Tells everyone its bid',
              actions: 'keepBid',
              target: 'tallying',
            },
          },
        },
        lurking,
        tallying: { ...tallying, entry: 'sendBid' },
      },
    },
    ...outcomes,
  },
});

export const bidding = defineAlgorithm({
  name: 'bidding',
  family: 'election',
  machine,
  description: 'Everyone bids at random; the sum of the bids picks the winner.',
  traits: ['complete graph', 'random'],
  assumptions: ['reliable channels', 'no crashes', 'honest bidders'],
  cost: 'n(n−1)',
  display,
  waitsFor: ({ context }) => ({ message: 'BID', from: context.awaited }),
  lesson: {
    flaw: 'Whoever bids last can pick the winner.',
    command: 'quorate run late-bidder',
  },
});
