algorithm: bully
title: Killing the coordinator starts an election
description: >
  P5 has the highest id, so it wins at once. When it crashes at time 5, the failure detector tells
  the others, and each challenges those above it. Only P4 hears no answer, and it takes over.
nodes: 5
start: [P5]
delay: 1
schedule:
  - crash P5 at 5
