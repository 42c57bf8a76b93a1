/* Twin of the catalogue's maekawa, on a 2 x 2 grid. Hex digit p of REQUESTS is process p's count. */
#define N 4
#define K ((REQUESTS >> 4*_pid) & 15)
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
hidden byte j, f, first, rank;
#define SEND(set, message) \
  for (j : 0 .. N-1) { if :: (set) & (1<<j) -> link[_pid*N+j]!message :: else fi }
#define FIND_FIRST first = NONE; \
  for (j : 0 .. N-1) { if :: queue[j] > 0 && queue[j] < first -> first = queue[j] :: else fi }
#define GRANT_FIRST FIND_FIRST; inquiring = 0; holder = 0; \
  if :: first != NONE -> holder = first; queue[first%N] = 0; link[_pid*N+first%N]!GRANT :: else fi
#define HANDLE \
  if :: m > REQUEST -> m = m - REQUEST; clock = (m > clock -> m : clock); rank = m*N + f; \
        if :: holder == 0 -> holder = rank; link[_pid*N+f]!GRANT \
           :: else -> FIND_FIRST; queue[f] = rank; \
              if :: rank > holder || rank > first -> link[_pid*N+f]!FAILED \
                 :: else -> if :: inquiring -> link[_pid*N+first%N]!FAILED \
                               :: else -> inquiring = 1; link[_pid*N+holder%N]!INQUIRE fi \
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
#define SETTLE f = _pid; do :: link[_pid*N+_pid]?m -> HANDLE :: empty(link[_pid*N+_pid]) -> break od; m = 0
active [N] proctype P() {
  byte mode, clock, awaited, blockers, inquirers, used, holder, inquiring, queue[N], m;
end:
  do
  :: d_step { mode == IDLE && used < K -> used++; clock++; mode = WANTING; awaited = QUORUM;
       SEND(QUORUM, REQUEST+clock); SETTLE }
  :: d_step { mode == HELD -> inside--; mode = IDLE; SEND(QUORUM, RELEASE); SETTLE }
#define RECEIVE(peer) d_step { link[(peer)*N+_pid]?m -> f = peer; HANDLE; SETTLE }
  :: RECEIVE(_pid^1)
  :: RECEIVE(_pid^2)
  od
}
