algorithm: maekawa-published
title: The published rules deadlock on four requests
description: >
  P3's request reaches P5 as the earliest there, so it gets no FAILED. Then P2's pushes it back in
  the queue, and nobody tells P3, which therefore never gives up its own vote. P1 waits for P3, P3
  for P2, and P2 for P1. Add --algorithm maekawa to see the one extra FAILED that repairs this.
nodes: 7
start: [P1, P2, P3, P5]
delay: 1
order:
  - P1 acquire
  - P2 acquire
  - P3 acquire
  - P5 acquire
  - deliver REQUEST P1 -> P3
  - deliver REQUEST P1 -> P4
  - deliver REQUEST P2 -> P4
  - deliver REQUEST P3 -> P5
  - deliver REQUEST P2 -> P5
