algorithm: maekawa-basic
title: P1, P6 and P7 wait for each other's votes
description: >
  P1 needs the votes of {1, 3, 4}, P6 those of {1, 2, 6} and P7 those of {2, 3, 7}. P7 reaches P3
  before P1 does, P6 reaches P2 before P7 does, and P1 has its own vote. So each holds two votes and
  lacks one that the next holds, and nobody ever gives one up. Compare maekawa-resolved.
nodes: 7
start: [P1, P6, P7]
delay: 1
order:
  - P1 acquire
  - P6 acquire
  - P7 acquire
  - deliver REQUEST P1 -> P4
  - deliver REQUEST P6 -> P2
  - deliver REQUEST P7 -> P3
  - deliver REQUEST P1 -> P3
  - deliver REQUEST P7 -> P2
  - deliver REQUEST P6 -> P1
