algorithm: ring-election
title: The ring skips a crashed member
description: >
  P6 is down, and P2 and P5 both start. P5 sends straight to P1, so each list collects the five live
  ids and both announce P5. The second election does no harm, but doubles the cost to 20 messages.
nodes: 6
down: [P6]
start: [P2, P5]
delay: 1
