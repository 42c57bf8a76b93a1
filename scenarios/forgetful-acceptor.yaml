algorithm: paxos-forgetful
title: An acceptor restarts, and two values are decided
description: >
  Acceptors 3 and 4 accept red, so proposer 1 decides it, but its announcement is lost. Acceptor 4
  then restarts with an empty memory.
  Proposer 2 hears from acceptors 4 and 5, of which neither reports red, and decides blue.
  With --algorithm paxos, acceptor 4 reports red, and proposer 2 decides red too.
delay: 1
script:
  - P1 propose value=red at 0
  - P2 propose value=blue at 7
schedule:
  - loss PREPARE P1 -> P5 at 0
  - loss ACCEPT P1 -> P5 at 0
  - loss DECIDED P1 -> P2 at 0
  - restart P4 at 6
  - loss PREPARE P2 -> P3 at 7
