algorithm: ricart-agrawala
title: Sections taken in opposite orders deadlock
description: >
  Each named section is a mutex of its own. P1 takes A and then asks for B, while P2 takes B and then
  asks for A. Each keeps back the OK that the other needs. No mutex algorithm can prevent this;
  compare nested-sections-ordered.
nodes: 2
delay: 1
script:
  - P1 acquire in A
  - P1 acquire in B
  - P1 release in B
  - P1 release in A after 0
  - P2 acquire in B
  - P2 acquire in A
  - P2 release in A
  - P2 release in B after 0
