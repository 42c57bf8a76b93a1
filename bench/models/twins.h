/*
 * Each .pml file is two twins. In the plain one a whole step is a d_step, so Spin has the states of
 * `quorate check --no-reduction`. Such steps turn Spin's partial-order reduction off. With -DPOR,
 * channels are exclusive and no d_step touches one, so the reduction applies.
 */
#ifdef POR
#define STEP
#define LOCAL d_step
/* Spin wants a name for an exclusive channel. */
#define READS(name, channel) chan name = channel; xr name;
#define WRITES(name, channel) chan name = channel; xs name;
#define CHANNEL(name, channel) name
#else
#define STEP d_step
#define LOCAL
#define READS(name, channel)
#define WRITES(name, channel)
#define CHANNEL(name, channel) channel
#endif

/* A process knows the others by number: its peers are 1 to N-1. */
#ifndef PEER
#define PEER(k) ((_pid + k) % N)
#endif
#if N == 3
#define EACH_PEER(f) f(1) f(2)
#define BROADCAST(message) TO(1)!message; TO(2)!message
#elif N == 4
#define EACH_PEER(f) f(1) f(2) f(3)
#define BROADCAST(message) TO(1)!message; TO(2)!message; TO(3)!message
#elif N == 5
#define EACH_PEER(f) f(1) f(2) f(3) f(4)
#define BROADCAST(message) TO(1)!message; TO(2)!message; TO(3)!message; TO(4)!message
#endif

/* In a mesh, each ordered pair of processes has a link. */
#define FROM(k) CHANNEL(from##k, link[PEER(k)*N + _pid])
#define TO(k) CHANNEL(to##k, link[_pid*N + PEER(k)])
#define OWNS(k) READS(from##k, link[PEER(k)*N + _pid]) WRITES(to##k, link[_pid*N + PEER(k)])

/* In a ring, each process has one. */
#define PREVIOUS CHANNEL(previous, link[_pid])
#define NEXT CHANNEL(following, link[PEER(1)])
#define OWNS_RING READS(previous, link[_pid]) WRITES(following, link[PEER(1)])

#ifdef LIVENESS
byte waiting;
ltl served { []<> (waiting == 0) }
#define COUNT(change) waiting = waiting + change;
#else
#define COUNT(change)
#endif

/* Hex digit p of REQUESTS is the number of requests of process p. */
#ifdef REQUESTS
#define K ((REQUESTS >> 4*_pid) & 15)
#endif
