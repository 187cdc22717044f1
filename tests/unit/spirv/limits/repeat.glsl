/* TIMES_N(X) is X N times. X takes no arguments, and may count with `n`. */
#define TIMES_2(X) X X
#define TIMES_4(X) TIMES_2(X) TIMES_2(X)
#define TIMES_8(X) TIMES_4(X) TIMES_4(X)
#define TIMES_16(X) TIMES_8(X) TIMES_8(X)
#define TIMES_32(X) TIMES_16(X) TIMES_16(X)
#define TIMES_64(X) TIMES_32(X) TIMES_32(X)
#define TIMES_512(X) TIMES_8(TIMES_64(X))

#ifdef PAST
#define IF_PAST(X) X
#else
#define IF_PAST(X)
#endif
