algorithm: abd-no-write-back
title: A read returns the new value, and the next read the old one
description: >
  Client 1's write has reached only replica 3. Client 2 reads from replicas 3 and 4, and returns
  the new value. It reads again from replicas 4 and 5, and returns the old one. Had the first read
  stored its value at a majority, the second would have met it.
requests: [1, 2]
order:
  - P1 write
  - deliver QUERY P1 -> P3
  - deliver QUERY P1 -> P4
  - deliver VALUE P3 -> P1
  - deliver VALUE P4 -> P1
  - deliver STORE P1 -> P3
  - P2 read
  - deliver QUERY P2 -> P3
  - deliver QUERY P2 -> P4
  - deliver VALUE P3 -> P2
  - deliver VALUE P4 -> P2
  - P2 read
  - deliver QUERY P2 -> P4
  - deliver QUERY P2 -> P5
  - deliver QUERY P2 -> P5
  - deliver VALUE P4 -> P2
  - deliver VALUE P5 -> P2
  - deliver VALUE P5 -> P2
