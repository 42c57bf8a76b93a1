algorithm: maekawa
title: INQUIRE, FAILED and RELINQUISH undo the deadlock
description: >
  The requests arrive as in maekawa-deadlock, but now they carry timestamps, and P1's is the
  earliest. P3 has voted for P7, so it sends INQUIRE. P7 has had FAILED from P2 and knows that it is
  losing, so it answers RELINQUISH, and P3 votes for P1. All three enter in turn.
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
