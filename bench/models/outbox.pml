/*
 * The twin of examples/outbox/outbox.ts, with C clients, two services and LOSS lost messages. Spin has no
 * clock, so time goes in ticks. The longest delay is one tick, which gives Spin the fewest states, and the
 * chart's timeouts are then 7 and 6. A tick touches everything, so there is no reduced twin.
 */
#define TIMEOUT 7
#define EVERY 6
#define OFF 255
/* A message is its type, plus 8 times a client, a row or a set of rows. */
#define SELECT 0
#define INSERT 1
#define POLL 2
#define MARK 3
#define MISSING 0
#define FOUND 1
#define COMMITTED 2
#define ROWS 3
#define POSTS(c, s) (8 + 4*c + s)
#define REPLIES(c, s) (10 + 4*c + s)
#define SQL(s) (s)
#define RESULTS(s) (2 + s)
#define PUBLISHES(s) (4 + s)
#define ACKS(s) (6 + s)
#define LINKS (8 + 4*C)
chan link[LINKS] = [CAPACITY] of { byte };
/* How many messages of a link were sent before the last tick, and must arrive before the next. */
byte old[LINKS], due;
byte timer[C] = OFF, at[C], poll[2] = EVERY, key[C], rows, known, sent, charged, inbox, lost;
bit ordered[C];
hidden byte m, x, i;
#if C == 2
#define EACH_CLIENT(f, s) f(0, s) f(1, s)
#elif C == 3
#define EACH_CLIENT(f, s) f(0, s) f(1, s) f(2, s)
#endif
#define TAKE(l) link[l]?m; x = m >> 3; m = m & 7; if :: old[l] -> old[l]--; due-- :: else fi
#define ON(l, reaction) :: d_step { TAKE(l); reaction } \
  :: d_step { lost < LOSS && nempty(link[l]) -> TAKE(l); lost++ }
#define POST(c) link[POSTS(c, at[c])]!0; at[c] = 1 - at[c]; timer[c] = TIMEOUT
#define CLIENT(c, unused) :: d_step { !ordered[c] -> ordered[c] = 1; POST(c) } :: d_step { timer[c] == 0 -> POST(c) }
#define PAIR(c, s) ON(POSTS(c, s), link[SQL(s)]!SELECT + 8*c) ON(REPLIES(c, s), timer[c] = OFF)
#define PUBLISH(row, s) if :: x & (1<<row) -> link[PUBLISHES(s)]!8*row :: else fi;
#define NOT_DUE(c, unused) && timer[c] != 0
#define RUN(c, unused) if :: timer[c] != OFF -> timer[c]-- :: else fi;
#define SERVICE(s) EACH_CLIENT(PAIR, s) \
  :: d_step { poll[s] == 0 -> poll[s] = EVERY; link[SQL(s)]!POLL } \
  ON(SQL(s), if :: m == SELECT -> link[RESULTS(s)]!((known >> x) & 1) + 8*x \
     :: m == INSERT -> if :: !(known & (1<<x)) -> known = known | (1<<x); key[rows] = x; rows++ :: else fi; \
        link[RESULTS(s)]!COMMITTED + 8*x \
     :: m == POLL -> x = (1<<rows) - 1 - sent; if :: x -> link[RESULTS(s)]!ROWS + 8*x :: else fi \
     :: m == MARK -> sent = sent | (1<<x) fi) \
  ON(RESULTS(s), if :: m == MISSING -> link[SQL(s)]!INSERT + 8*x \
     :: m == ROWS -> EACH_CLIENT(PUBLISH, s) :: else -> link[REPLIES(x, s)]!0 fi) \
  ON(PUBLISHES(s), if :: !(inbox & (1<<x)) -> assert(!(charged & (1<<key[x]))); \
        charged = charged | (1<<key[x]); inbox = inbox | (1<<x) :: else fi; link[ACKS(s)]!8*x) \
  ON(ACKS(s), link[SQL(s)]!MARK + 8*x)
active proctype System() {
  do
  EACH_CLIENT(CLIENT, 0)
  SERVICE(0)
  SERVICE(1)
  :: d_step { due == 0 && poll[0] && poll[1] EACH_CLIENT(NOT_DUE, 0) ->
       poll[0]--; poll[1]--; EACH_CLIENT(RUN, 0)
       for (i : 0 .. LINKS-1) { old[i] = len(link[i]); due = due + old[i] }; skip }
  od
}
