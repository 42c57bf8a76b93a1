algorithm: two-phase-commit
title: A participant crashes after its vote, and asks when it is back
description: >
  Participant 3 votes yes and crashes, so it misses the COMMIT. The others commit without it. When
  it recovers, it finds its vote in its storage and asks the coordinator for the outcome.
delay: 1
options: { vote: yes }
schedule:
  - crash P3 at 2
  - recover P3 at 6
