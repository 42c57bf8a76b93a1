/* Twin of the catalogue's lamport, on 3 processes. Hex digit p of REQUESTS is process p's count. */
#define N 3
#define K ((REQUESTS >> 4*_pid) & 15)
#define IDLE 0
#define WANTING 1
#define HELD 2
#define REQUEST 0 /* a message is its timestamp times 4, plus its type */
#define REPLY 1
#define RELEASE 2
chan link[N*N] = [CAPACITY] of { byte };
byte inside;
#ifdef LIVENESS
byte waiting;
ltl served { []<> (waiting == 0) }
#define COUNT(change) waiting = waiting + change;
#else
#define COUNT(change)
#endif
#define BEFORE(a, p, b, q) (a < b || (a == b && p < q))
#define AHEAD(p) (queue[p] > 0 && BEFORE(queue[p], p, queue[_pid], _pid))
#define BROADCAST(type) for (j : 0 .. N-1) { if :: j != _pid -> link[_pid*N+j]!clock*4+type :: else fi }; j = 0
active [N] proctype P() {
  byte mode, clock, queue[N], awaited, used, m, j;
end:
  do
  :: d_step { mode == IDLE && used < K -> used++; clock++; queue[_pid] = clock; mode = WANTING; COUNT(1)
       awaited = (1<<N) - 1 - (1<<_pid); BROADCAST(REQUEST) }
  :: d_step { mode == HELD -> inside--; mode = IDLE; queue[_pid] = 0; clock++; BROADCAST(RELEASE) }
#define RECEIVE(f) d_step { link[f*N+_pid]?m -> j = m >> 2; clock = (j > clock -> j : clock) + 1; \
       if :: (m & 3) == REQUEST -> queue[f] = j; link[_pid*N+f]!clock*4+REPLY \
          :: (m & 3) == RELEASE -> queue[f] = 0 :: else fi; \
       if :: mode == WANTING -> \
             if :: BEFORE(queue[_pid], _pid, j, f) -> awaited = awaited & ~(1<<f) :: else fi; \
             if :: awaited == 0 && !AHEAD(0) && !AHEAD(1) && !AHEAD(2) -> \
                   mode = HELD; COUNT(-1) inside++; assert(inside == 1) :: else fi \
          :: else fi; m = 0; j = 0 }
  :: RECEIVE(0)
  :: RECEIVE(1)
  :: RECEIVE(2)
  od
}
