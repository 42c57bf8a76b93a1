algorithm: token-ring-acks
title: The token skips a crashed member
description: >
  P2 is down, so P1 gets no ACK for the token. After a timeout it drops P2 from its ring and sends
  the token to P3. Finding the crash costs one message and one timeout; on the next lap P1 goes
  straight to P3. Add --algorithm token-ring to see the plain ring stop.
nodes: 4
down: [P2]
requests: [0, 0, 0, 2]
delay: 1
