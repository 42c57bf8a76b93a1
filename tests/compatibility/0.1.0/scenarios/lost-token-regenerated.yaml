algorithm: ping-pong
title: PONG notices that PING is lost and makes it anew
description: >
  PING vanishes between P2 and P3, while PONG goes on round the ring. When PONG reaches P2 twice
  running with the same counter, PING has neither passed by nor met it, so it must be lost. P2 makes
  a new PING, and P3 and P4 enter after all.
nodes: 4
start: [P3, P4]
delay: 1
hold: 2
schedule:
  - loss PING P2 -> P3 at 0
