/* Twins of paxos.ts, on N processes. A proposal is its ballot times 8, plus its value. */
#include "twins.h"
#define IDLE 0
#define PREPARING 1
#define ACCEPTING 2
#define DECIDED 3
#define PREPARE 0 /* a message is its type, plus a proposal */
#define PROMISE 64
#define ACCEPT 128
#define ACCEPTED 192
#define ID (_pid + 1)
#define HAS(p) ((answered >> p) & 1)
#define MAJORITY (2 * (HAS(0) + HAS(1) + HAS(2) + HAS(3) + HAS(4)) > N)
chan link[N*N] = [4] of { byte };
byte chosen;
#define ADOPT(proposal) best = ((proposal) >> 3 > best >> 3 -> (proposal) : best)
/* What a process sends to itself is handled within the same step. */
#define RECEIVE(k) :: STEP { FROM(k)?m -> \
  if :: m == PREPARE && PEER(k)+1 >= promised -> promised = PEER(k)+1; TO(k)!PROMISE+accepted \
     :: (m & 192) == ACCEPT && PEER(k)+1 >= promised -> promised = PEER(k)+1; accepted = m & 63; TO(k)!ACCEPTED \
     :: (m & 192) == PROMISE && mode == PREPARING -> answered = answered | (1<<PEER(k)); ADOPT(m & 63); \
        if :: MAJORITY -> mode = ACCEPTING; answered = 0; best = ID*8 + (best & 7); \
              BROADCAST(ACCEPT+best); \
              if :: ID >= promised -> promised = ID; accepted = best; answered = 1<<_pid :: else fi \
           :: else fi \
     :: m == ACCEPTED && mode == ACCEPTING -> answered = answered | (1<<PEER(k)); \
        if :: MAJORITY -> mode = DECIDED; answered = 0; \
              LOCAL { assert(chosen == 0 || chosen == (best & 7)); chosen = best & 7; best = 0 } \
           :: else fi \
     :: else \
  fi; m = 0 }
active [N] proctype P() {
  byte mode, promised, accepted, answered, best, m;
  EACH_PEER(OWNS)
end:
  do
  :: STEP { mode == IDLE && K > 0 -> mode = PREPARING; best = ID; BROADCAST(PREPARE);
       if :: ID >= promised -> promised = ID; answered = 1<<_pid; ADOPT(accepted) :: else fi }
  EACH_PEER(RECEIVE)
  od
}
