algorithm: abd-register
title: A read finishes the write of a crashed client
description: >
  Client 1's STORE reaches only replica 3 before the client crashes. Client 2 reads that value, and
  stores it at a majority before it returns. So its second read returns the same value, although
  replica 3 has crashed by then.
delay: 1
script:
  - P1 write value=new at 0
  - P2 read at 4
  - P2 read at 10
schedule:
  - loss STORE P1 -> P4 at 0
  - loss STORE P1 -> P5 at 0
  - crash P1 at 4
  - crash P3 at 9
