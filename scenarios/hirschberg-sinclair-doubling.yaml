algorithm: hirschberg-sinclair
title: Half of the candidates drop out at each distance
description: >
  All eight stand. P5, P6, P7 and P8 are higher than both of their neighbours, so they probe two
  hops. Only P7 and P8 survive that, and only P8 survives four hops. Its probes of eight hops go all
  the way round the ring.
nodes: [P1, P5, P3, P7, P2, P6, P4, P8]
start: all
delay: 1
