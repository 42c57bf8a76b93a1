algorithm: bully-textbook
title: A recovery leaves P1 with the wrong leader
description: >
  P2 wins while P3 is down, and at that moment P3 recovers and wins too. P1 hears P3's announcement
  first and P2's last, so it follows P2 for ever, although P2 itself follows P3. No timeout was
  early, and the only message lost is P2's challenge to P3 while P3 was down.
  Compare bully-recovery-repaired.
nodes: 3
down: [P3]
start: [P2]
property: agreement
order:
  - P2 elect
  - P1 ready
  - P2 ready
  - P2 timeout answerTimeout
  - recover P3
  - P3 ready
  - deliver COORDINATOR P3 -> P1
  - deliver COORDINATOR P2 -> P1
