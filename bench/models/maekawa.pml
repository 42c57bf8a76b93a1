/* Twins of the catalogue's maekawa, on a 2 x 2 grid. */
#define N 4
#define PEER(k) (_pid ^ k)
#include "twins.h"
#define QUORUM (15 - (8 >> _pid)) /* all but the opposite corner */
#define IDLE 0
#define WANTING 1
#define HELD 2
#define GRANT 0
#define FAILED 1
#define INQUIRE 2
#define RELINQUISH 3
#define RELEASE 4
#define REQUEST 4 /* plus its timestamp, which is at least 1 */
#define NONE 255  /* a request's rank is its timestamp times N, plus its process */
chan link[N*N] = [CAPACITY] of { byte };
byte inside;
#ifdef POR
#define SCRATCH byte j, f, first, rank, own;
/* A test for an empty channel would turn the reduction off, so its own messages are counted. */
#define TO_SELF(message) own++; TO(0)!message
#define OWN_WAITING own > 0 -> own--;
#define OWN_DONE else
#define SEND_TO(p, message) \
  if :: p == PEER(0) -> TO_SELF(message) :: p == PEER(1) -> TO(1)!message :: else -> TO(2)!message fi
#define FORGET f = 0; j = 0; first = 0; rank = 0
#else
hidden byte j, f, first, rank;
#define SCRATCH
#define TO_SELF(message) TO(0)!message
#define OWN_WAITING
#define OWN_DONE empty(FROM(0))
#define SEND_TO(p, message) link[_pid*N + p]!message
#define FORGET
#endif
#define SEND_IF(set, k, message) if :: (set) & (1<<PEER(k)) -> TO(k)!message :: else fi
#define SEND(set, message) if :: (set) & (1<<_pid) -> TO_SELF(message) :: else fi; \
  SEND_IF(set, 1, message); SEND_IF(set, 2, message)
#define MULTICAST(message) TO_SELF(message); TO(1)!message; TO(2)!message
#define FIND_FIRST LOCAL { first = NONE; \
  for (j : 0 .. N-1) { if :: queue[j] > 0 && queue[j] < first -> first = queue[j] :: else fi }; j = 0 }
#define GRANT_FIRST FIND_FIRST; inquiring = 0; holder = 0; \
  if :: first != NONE -> holder = first; queue[first%N] = 0; SEND_TO(first%N, GRANT) :: else fi
#define HANDLE \
  if :: m > REQUEST -> m = m - REQUEST; clock = (m > clock -> m : clock); rank = m*N + f; \
        if :: holder == 0 -> holder = rank; SEND_TO(f, GRANT) \
           :: else -> FIND_FIRST; queue[f] = rank; \
              if :: rank > holder || rank > first -> SEND_TO(f, FAILED) \
                 :: else -> if :: inquiring -> SEND_TO(first%N, FAILED) \
                               :: else -> inquiring = 1; SEND_TO(holder%N, INQUIRE) fi \
              fi \
        fi \
     :: m == RELINQUISH || m == RELEASE -> \
        if :: m == RELINQUISH -> queue[f] = holder :: else fi; GRANT_FIRST \
     :: m <= INQUIRE && mode == WANTING -> \
        if :: m == GRANT -> awaited = awaited & ~(1<<f); blockers = blockers & ~(1<<f) \
           :: m == FAILED -> blockers = blockers | (1<<f) \
           :: m == INQUIRE && !(awaited & (1<<f)) -> inquirers = inquirers | (1<<f) :: else fi; \
        if :: blockers && inquirers -> SEND(inquirers, RELINQUISH); \
              awaited = awaited | inquirers; blockers = blockers | inquirers; inquirers = 0 \
           :: awaited == 0 -> mode = HELD; inquirers = 0; inside++; assert(inside == 1) :: else fi \
     :: else \
  fi
/* What a process sends to itself is handled within the same step. */
#define SETTLE f = _pid; do :: OWN_WAITING FROM(0)?m -> HANDLE :: OWN_DONE -> break od; \
  m = 0; FORGET
active [N] proctype P() {
  byte mode, clock, awaited, blockers, inquirers, used, holder, inquiring, queue[N], m;
  SCRATCH
  OWNS(0) OWNS(1) OWNS(2)
end:
  do
  :: STEP { mode == IDLE && used < K -> used++; clock++; mode = WANTING; awaited = QUORUM;
       MULTICAST(REQUEST+clock); SETTLE }
  :: STEP { mode == HELD -> inside--; mode = IDLE; MULTICAST(RELEASE); SETTLE }
#define RECEIVE(k) STEP { FROM(k)?m -> f = PEER(k); HANDLE; SETTLE }
  :: RECEIVE(1)
  :: RECEIVE(2)
  od
}
