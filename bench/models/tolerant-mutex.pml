/*
 * The twin of tolerant-mutex.ts: 3 processes request K times each, and one may crash. A crash that loses
 * messages of the last step is here a crash between the sends of that step, so Spin has fewer states
 * than the checker. The detector reads the channels of others, so there is no reduced twin.
 */
#define N 3
#include "twins.h"
#define IDLE 0
#define WANTING 1
#define HELD 2
#define OK 0 /* a request carries its timestamp, which is at least 1 */
#define NOBODY 255
chan link[N*N] = [2] of { byte };
byte inside, crashed = NOBODY;
/* EACH_PEER cannot be used inside itself. */
#define ALL(f) f(1) f(2)
#define BIT(k) (1<<PEER(k))
#define POST(k, message) if :: crashed != PEER(k) && (to & BIT(k)) -> TO(k)!message :: else fi;
#define ASK(k) POST(k, ts)
#define ANSWER(k) POST(k, OK)
#define MAY_LOSE(k) if :: to & BIT(k) -> to = to & ~BIT(k) :: skip fi;
#define DRAIN(k) do :: FROM(k)?_ :: empty(FROM(k)) -> break od;
#define STOP inside = inside - (mode == HELD); crashed = _pid; mode = 0; clock = 0; ts = 0; awaited = 0; \
  deferred = 0; dead = 0; used = 0; to = 0; ALL(DRAIN) goto end_crashed
/* Sends to those in `to`, or to any of them and then crashes. */
#define SEND(each) if :: d_step { ALL(each) to = 0 } \
                      :: crashed == NOBODY && to -> ALL(MAY_LOSE) ALL(each) STOP fi
#define ENTER if :: mode == WANTING && awaited == 0 -> mode = HELD; inside++; assert(inside == 1) :: else fi
#define RECEIVE(k) \
  :: atomic { d_step { FROM(k)?m -> \
       if :: m == OK -> awaited = awaited & ~BIT(k); ENTER \
          :: else -> clock = (m > clock -> m : clock); \
             if :: mode == IDLE || (mode == WANTING && (m < ts || (m == ts && PEER(k) < _pid))) -> to = BIT(k) \
                :: else -> deferred = deferred | BIT(k) fi \
       fi; m = 0 }; SEND(ANSWER) } \
  :: d_step { crashed == PEER(k) && !dead && empty(FROM(k)) -> dead = BIT(k); \
       awaited = awaited & ~dead; deferred = deferred & ~dead; ENTER }
active [N] proctype P() {
  byte mode, clock, ts, awaited, deferred, dead, used, to, m;
end:
  do
  :: atomic { d_step { mode == IDLE && used < K -> used++; clock++; ts = clock; mode = WANTING;
       awaited = (1<<N) - 1 - (1<<_pid) - dead; to = awaited }; SEND(ASK) }
  :: atomic { d_step { mode == HELD -> inside--; mode = IDLE; ts = 0; to = deferred; deferred = 0 };
       SEND(ANSWER) }
  EACH_PEER(RECEIVE)
  :: atomic { crashed == NOBODY -> STOP }
  od;
end_crashed: false
}
