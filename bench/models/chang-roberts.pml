/* Twins of the catalogue's chang-roberts: N processes in ascending order, each starting once. */
#include "twins.h"
#define FOLLOWER 0
#define ELECTING 1
#define COORDINATOR 2
#define ID (_pid + 1)
#define ELECTED 128 /* plus the winner; an ELECTION is the bare id */
chan link[N] = [CAPACITY] of { byte };
byte leaders;
#define BECOME(next) if :: mode == COORDINATOR -> leaders-- :: else fi; mode = next
active [N] proctype P() {
  byte mode, leader, m;
  bit started;
  OWNS_RING
end:
  do
  :: STEP { !started -> started = 1;
       if :: mode != ELECTING -> BECOME(ELECTING); leader = 0; NEXT!ID :: else fi }
  :: STEP { PREVIOUS?m ->
       if :: m == ID -> if :: mode != COORDINATOR -> leaders++; assert(leaders == 1) :: else fi;
             mode = COORDINATOR; leader = ID; NEXT!ELECTED+ID
          :: m > ELECTED && m != ELECTED+ID -> BECOME(FOLLOWER); leader = m - ELECTED; NEXT!m
          :: m < ID -> BECOME(ELECTING); leader = 0; NEXT!m
          :: m > ID && m < ELECTED && mode != ELECTING -> BECOME(ELECTING); leader = 0; NEXT!ID
          :: else
       fi; m = 0 }
  od
}
