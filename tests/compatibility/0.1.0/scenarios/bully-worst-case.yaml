algorithm: bully
title: The lowest id notices the crash
description: >
  P8 is down and P1 starts, so everyone in between holds an election too. That is 28 ELECTIONs,
  21 OKs and 6 COORDINATORs: n²−n−1 = 55 messages. P7 hears no answer and wins.
nodes: 8
down: [P8]
start: [P1]
delay: 1
