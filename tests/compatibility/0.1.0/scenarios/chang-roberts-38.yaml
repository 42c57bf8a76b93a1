algorithm: chang-roberts-plain
title: Four initiators, 38 messages
description: >
  All four start, and nobody discards a message. Each of the four elections turns into P1's and
  runs to its end: 22 ELECTIONs, and P1 announces its win four times, for 16 ELECTEDs.
  Compare chang-roberts-14.
nodes: 4
start: all
delay: 1
