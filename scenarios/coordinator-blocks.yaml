algorithm: two-phase-commit
title: The coordinator crashes, and everyone is blocked
description: >
  All three participants vote yes, and the coordinator crashes before the votes reach it. No
  participant can abort, because for all it knows the coordinator has committed. None can commit
  either, because the coordinator may have aborted.
delay: 1
options: { vote: yes }
schedule:
  - crash P1 at 2
