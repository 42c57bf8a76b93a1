algorithm: token-ring
title: The token is lost, and the ring stops
description: >
  The token vanishes between P2 and P3. Nobody can tell a lost token from a slow one, so P3 and P4
  wait for ever. Compare lost-token-regenerated.
nodes: 4
delay: 1
schedule:
  - loss TOKEN P2 -> P3 at 0
