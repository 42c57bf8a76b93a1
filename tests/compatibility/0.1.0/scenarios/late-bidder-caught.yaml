algorithm: bidding-commit-reveal
title: A commitment exposes the late bidder
description: >
  P2 commits to the bid 2, sees the other bids, and reveals the 1 that would make it the winner.
  That does not match its hash, so everyone refuses it. The cheat has stalled the election, but
  nobody follows it.
nodes: 4
start: all
inputs:
  P1: { bid: 1 }
  P2: { bid: 2, cheatFor: 2 }
  P3: { bid: 3 }
  P4: { bid: 4 }
