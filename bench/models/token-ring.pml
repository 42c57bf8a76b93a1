/* Twins of the catalogue's token-ring: N processes request K times each. The token never rests. */
#include "twins.h"
#define IDLE 0
#define WANTING 1
#define HELD 2
#define KEEPING 3
chan link[N] = [1] of { bit };
byte inside;
#define ENTER mode = HELD; inside++; assert(inside == 1)
active [N] proctype P() {
  byte mode = (_pid == 0 -> KEEPING : IDLE), used;
  bit ready;
  OWNS_RING
end:
  do
  :: STEP { !ready -> ready = 1; if :: mode == KEEPING -> mode = IDLE; NEXT!1 :: else fi }
  :: STEP { (mode == IDLE || mode == KEEPING) && used < K -> used++;
       if :: mode == KEEPING -> ENTER :: else -> mode = WANTING; COUNT(1) fi }
  :: STEP { mode == HELD -> inside--; mode = IDLE; NEXT!1 }
  :: STEP { ready && nempty(PREVIOUS) -> PREVIOUS?_;
       if :: mode == WANTING -> COUNT(-1) ENTER :: else -> NEXT!1 fi }
  od
}
