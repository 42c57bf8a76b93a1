algorithm: bidding
title: The last bidder picks the winner
description: >
  P2 holds its bid back until it has seen the other three, and then bids whatever makes the sum
  point to itself. It wins with every seed, and the others see only a slow message, so every
  property holds. Compare late-bidder-caught.
nodes: 4
start: all
inputs:
  P2: { cheatFor: 2 }
