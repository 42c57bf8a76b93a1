algorithm: raft
title: An entry on a majority is overwritten
description: >
  Figure 8 of the Raft paper. P1 leads term 2, and its entry x reaches only P2. P5 leads term 3,
  puts y at the same index, and crashes. P1 returns in term 4 and copies x to a majority, but does
  not commit it, because x is of an earlier term. That is just as well: P5 wins term 5 and
  overwrites x. On raft-eager-commit, P1 does commit x.
nodes: 5
delay: 1
options: { batch: 1 }
script:
  - P2 elect at 0
  - P2 submit command=w at 3
  - P1 elect at 10
  - P1 submit command=x at 14
  - P5 elect at 16
  - P5 submit command=y at 19
  # A restarted server is a term behind, so it needs two tries.
  - P1 elect at 20
  - P1 elect at 23
  - P5 elect at 30
  - P5 elect at 31
schedule:
  - partition P1, P2 at 14
  - crash P1 at 16
  - heal at 16
  - partition P5 at 19
  - crash P5 at 20
  - heal at 20
  - recover P1 at 20
  - partition P1 one-way at 29
  - crash P1 at 30
  - heal at 30
  - recover P5 at 30
  - recover P1 at 40
