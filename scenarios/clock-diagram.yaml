algorithm: vector-clock
title: Ten events on three processes
description: >
  The worked diagram: the messages are b → e, d → h, i → c and f → j. The last events are c at P1,
  with (3, 1, 3), and j at P3, with (2, 3, 4). Neither vector is below the other, so they are
  concurrent, although their Lamport timestamps are 4 and 5.
nodes: 3
delay: 1
script:
  - P1 local name=a at 0
  - P1 send to=2 name=b arrival=e at 1
  - P2 send to=3 name=d arrival=h at 0
  - P2 send to=3 name=f arrival=j at 3
  - P3 local name=g at 0
  - P3 send to=1 name=i arrival=c at 2
