algorithm: paxos-duelling
title: Two proposers outbid each other for ever
description: >
  Each proposer gets its promises, but the other's higher PREPARE arrives just before its ACCEPT. So
  it is refused, and does the same to the other. Nothing stops this from going on for ever; the run
  is cut off at ballot 6. One acceptor is enough to show it.
nodes: { proposer: 2, acceptor: 1 }
order:
  - P1 ready
  - P2 ready
  - P1 propose
  - deliver PREPARE P1 -> P3
  - deliver PROMISE P3 -> P1
  - P2 propose
  - deliver PREPARE P2 -> P3
  - deliver PROMISE P3 -> P2
  - deliver ACCEPT P1 -> P3
  - deliver NACK P3 -> P1
  - deliver PREPARE P1 -> P3
  - deliver PROMISE P3 -> P1
  - deliver ACCEPT P2 -> P3
  - deliver NACK P3 -> P2
  - deliver PREPARE P2 -> P3
  - deliver PROMISE P3 -> P2
  - deliver ACCEPT P1 -> P3
  - deliver NACK P3 -> P1
  - deliver PREPARE P1 -> P3
  - deliver PROMISE P3 -> P1
  - deliver ACCEPT P2 -> P3
  - deliver NACK P3 -> P2
until: { steps: 22 }
