algorithm: ricart-agrawala
title: Sections taken in one order cannot deadlock
description: >
  Both processes take A before B. Whoever gets A finds B free, so nobody waits while holding what the
  other needs. Run "quorate check" on this scenario to see that no schedule deadlocks.
nodes: 2
delay: 1
script:
  - P1 acquire in A
  - P1 acquire in B
  - P1 release in B
  - P1 release in A after 0
  - P2 acquire in A
  - P2 acquire in B
  - P2 release in B
  - P2 release in A after 0
