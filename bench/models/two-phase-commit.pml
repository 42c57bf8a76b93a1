/*
 * Twins of the catalogue's two-phase-commit, with N participants and one crash. Spin has no clock,
 * so the vote's timer is `timeout`, which fires when the chart's does: once all that was sent has
 * arrived. A crash that loses messages of the last step is a crash between the sends of that step.
 * So neither twin has the checker's states, which also hold the ages of the timer and the messages.
 */
#include "twins.h"
#define WORKING 0
#define WAITING 1
#define DECIDED 2
#define PREPARE 0
#define COMMIT 1
#define ABORT 2
#define NO 0
#define YES 1
#define NOBODY 255
chan down[N] = [2] of { byte };
chan up[N] = [1] of { bit };
byte outcomes, crashed = NOBODY;
#if N == 4
#define EACH(f) f(0) f(1) f(2) f(3)
#define ALL(f, x) f(0, x); f(1, x); f(2, x); f(3, x)
#elif N == 6
#define EACH(f) f(0) f(1) f(2) f(3) f(4) f(5)
#define ALL(f, x) f(0, x); f(1, x); f(2, x); f(3, x); f(4, x); f(5, x)
#elif N == 7
#define EACH(f) f(0) f(1) f(2) f(3) f(4) f(5) f(6)
#define ALL(f, x) f(0, x); f(1, x); f(2, x); f(3, x); f(4, x); f(5, x); f(6, x)
#endif
#define IN CHANNEL(inbox, down[_pid])
#define OUT CHANNEL(outbox, up[_pid])
#define UP(p) CHANNEL(up##p, up[p])
#define DOWN(p) CHANNEL(down##p, down[p])

/* What is sent to a crashed process is lost: at once or, with POR, as that process drops it. */
#ifdef POR
#define CHOICE
#define SEND(channel, p, message) channel!message
#else
#define CHOICE atomic
#define SEND(channel, p, message) if :: crashed != p -> channel!message :: else fi
#endif
#define CRASH d_step { crashed == NOBODY -> crashed = _pid }
#define DECIDE(outcome) LOCAL { outcomes = outcomes | outcome; assert(outcomes != 3) }; mode = DECIDED
#define VOTE(vote) if :: SEND(OUT, N, vote) :: CRASH -> goto stop fi

active [N] proctype Participant() {
  byte mode, m;
  READS(inbox, down[_pid]) WRITES(outbox, up[_pid])
end:
  do
  :: CHOICE { IN?m ->
       if :: m == PREPARE -> if :: mode = WAITING; VOTE(YES) :: DECIDE(ABORT); VOTE(NO) fi
          :: m != PREPARE && mode != DECIDED -> DECIDE(m)
          :: else
       fi; m = 0 }
  :: CHOICE { CRASH ->
stop:  mode = 0; m = 0;
end_crashed: do :: IN?_ od }
  od
}

#define TELL(p, message) SEND(DOWN(p), p, message)
#define TELL_OR_NOT(p, message) if :: DOWN(p)!message :: skip fi
#define ANNOUNCE(message) \
  if :: ALL(TELL, message) :: CRASH -> ALL(TELL_OR_NOT, message); goto stop fi
#define CONCLUDE(outcome) votes = 0; DECIDE(outcome); ANNOUNCE(outcome)
#define COLLECT(p) :: CHOICE { UP(p)?vote -> \
  if :: mode == WAITING && vote == NO -> CONCLUDE(ABORT) \
     :: mode == WAITING && vote == YES -> votes = votes | (1<<p); \
        if :: votes == (1<<N) - 1 -> CONCLUDE(COMMIT) :: else fi \
     :: else \
  fi; vote = 0 }
#define OWNS_PAIR(p) READS(up##p, up[p]) WRITES(down##p, down[p])
#define DROP(p) :: UP(p)?_

active proctype Coordinator() {
  byte mode, votes;
  bit vote;
  EACH(OWNS_PAIR)
end:
  do
  :: CHOICE { mode == WORKING -> mode = WAITING; ANNOUNCE(PREPARE) }
  EACH(COLLECT)
  :: CHOICE { mode == WAITING && timeout -> CONCLUDE(ABORT) }
  :: CHOICE { CRASH ->
stop:  mode = 0; votes = 0; vote = 0;
end_crashed: do EACH(DROP) od }
  od
}
