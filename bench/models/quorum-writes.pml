/*
 * The twin of quorum-writes.ts on 3 processes, with `reorder`. No message is sent twice, so a channel is
 * a set, with a bit for each version. That is cheaper for Spin than any channel, so there is no reduced twin.
 */
#define N 3
#include "twins.h"
byte writes[N*N], acks[N*N], stored[N*N];
#define IN(k) PEER(k)*N + _pid
#define OUT(k) _pid*N + PEER(k)
#define SEND(k) writes[OUT(k)] = writes[OUT(k)] | (1<<version);
#define RECEIVE(k, v) \
  :: d_step { writes[IN(k)] & (1<<v) -> writes[IN(k)] = writes[IN(k)] & ~(1<<v); \
       stored[IN(k)] = (v > stored[IN(k)] -> v : stored[IN(k)]); acks[OUT(k)] = acks[OUT(k)] | (1<<v) } \
  :: d_step { acks[IN(k)] & (1<<v) -> acks[IN(k)] = acks[IN(k)] & ~(1<<v); \
       if :: writing && version == v -> writing = 0; assert(stored[OUT(1)] >= v || stored[OUT(2)] >= v) \
          :: else fi }
#define EACH_VERSION(k) RECEIVE(k, 1) RECEIVE(k, 2) RECEIVE(k, 3)
active [N] proctype P() {
  byte version;
  bit writing;
end:
  do
  :: d_step { !writing && version < K -> version++; writing = 1; EACH_PEER(SEND) }
  EACH_PEER(EACH_VERSION)
  od
}
