/* Twin of the catalogue's chang-roberts: N processes in ascending order, each starting once. */
#define FOLLOWER 0
#define ELECTING 1
#define COORDINATOR 2
#define ID (_pid + 1)
#define ELECTED 128 /* plus the winner; an ELECTION is the bare id */
chan link[N] = [CAPACITY] of { byte };
byte leaders;
#define NEXT link[(_pid + 1) % N]
#define BECOME(next) leaders = leaders - (mode == COORDINATOR) + (next == COORDINATOR); mode = next
active [N] proctype P() {
  byte mode, leader, m;
  bit started;
end:
  do
  :: d_step { !started -> started = 1;
       if :: mode != ELECTING -> BECOME(ELECTING); leader = 0; NEXT!ID :: else fi }
  :: d_step { link[_pid]?m ->
       if :: m == ID -> BECOME(COORDINATOR); leader = ID; NEXT!ELECTED+ID; assert(leaders == 1)
          :: m > ELECTED && m != ELECTED+ID -> BECOME(FOLLOWER); leader = m - ELECTED; NEXT!m
          :: m < ID -> BECOME(ELECTING); leader = 0; NEXT!m
          :: m > ID && m < ELECTED && mode != ELECTING -> BECOME(ELECTING); leader = 0; NEXT!ID
          :: else
       fi; m = 0 }
  od
}
