/* Twins of the catalogue's lamport, on 3 processes. */
#define N 3
#include "twins.h"
#define IDLE 0
#define WANTING 1
#define HELD 2
#define REQUEST 0 /* a message is its timestamp times 4, plus its type */
#define REPLY 1
#define RELEASE 2
chan link[N*N] = [CAPACITY] of { byte };
byte inside;
#define BEFORE(a, p, b, q) (a < b || (a == b && p < q))
#define AHEAD(p) (queue[p] > 0 && BEFORE(queue[p], p, queue[_pid], _pid))
#define RECEIVE(k) :: STEP { FROM(k)?m -> \
  LOCAL { j = m >> 2; clock = (j > clock -> j : clock) + 1; m = m & 3; \
    if :: m == REQUEST -> queue[PEER(k)] = j :: m == RELEASE -> queue[PEER(k)] = 0 :: else fi; \
    if :: mode == WANTING && BEFORE(queue[_pid], _pid, j, PEER(k)) -> awaited = awaited & ~(1<<PEER(k)) \
       :: else fi; j = 0 }; \
  if :: m == REQUEST -> TO(k)!clock*4+REPLY :: else -> m = 0 fi; \
  if :: mode == WANTING && awaited == 0 && !AHEAD(0) && !AHEAD(1) && !AHEAD(2) -> \
        mode = HELD; inside++; assert(inside == 1) \
     :: else fi }
active [N] proctype P() {
  byte mode, clock, queue[N], awaited, used, m, j;
  EACH_PEER(OWNS)
end:
  do
  :: STEP { mode == IDLE && used < K -> used++; clock++; queue[_pid] = clock; mode = WANTING;
       awaited = (1<<N) - 1 - (1<<_pid); BROADCAST(clock*4+REQUEST) }
  :: STEP { mode == HELD -> inside--; mode = IDLE; queue[_pid] = 0; clock++; BROADCAST(clock*4+RELEASE) }
  EACH_PEER(RECEIVE)
  od
}
