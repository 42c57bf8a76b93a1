algorithm: bully
title: The recovery race, repaired
description: >
  The same moves as bully-recovery-race. This time P1 sees that P2's announcement comes from below
  its leader, and calls an election, which P3 wins. P2 and P3 still both lead for a moment, so only
  the final agreement is judged.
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
