algorithm: chang-roberts
title: Four initiators, 14 messages
description: >
  The same start as chang-roberts-38, but a participant discards larger ids. P1 swallows those of
  P4, P3 and P2 after one, two and three hops, and only its own goes all the way round: 10 ELECTIONs
  and 4 ELECTEDs. Ascending ids are the worst order; descending ones cost 11.
nodes: 4
start: all
delay: 1
