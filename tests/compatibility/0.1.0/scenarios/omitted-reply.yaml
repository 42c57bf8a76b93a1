algorithm: lamport-omit-later
title: A REQUEST stands in for a REPLY
description: >
  P1 and P2 ask at the same time, and P1's request is the earlier. P2 sends it no REPLY: P2's own
  REQUEST is later, and already tells P1 that nothing earlier is on its way. The two entries cost 11
  messages. Add --algorithm lamport to see the usual 12, or lamport-omit-both to see 10.
nodes: 3
start: [P1, P2]
delay: 1
