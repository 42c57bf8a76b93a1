algorithm: lamport
title: A REPLY overtakes a REQUEST, and two enter
description: >
  P1 asks, hears P2's later request, replies and enters. Its REPLY overtakes its own REQUEST. P2 has
  now heard something later from P1 and knows of no earlier request, so it enters as well. Lamport's
  algorithm needs FIFO channels; Ricart-Agrawala does not.
nodes: 2
delay: 1
faults: reorder
order:
  - P1 acquire
  - P2 acquire
  - deliver REQUEST P2 -> P1
  - deliver REPLY P1 -> P2
