/* One case with its arrays and its contenders, whose results have been compared. All of it is collective. */
#ifndef BENCH_EXCHANGE_CONTEST_H
#define BENCH_EXCHANGE_CONTEST_H

#include "exchanger.h"

enum { HAND, PEER, OURS, CONTENDER_COUNT };

/* The cases of a suite, and who meets in them. */
typedef struct {
  const char *name;
  const Exchanger *peer, *ours;
  Case *cases;
} Series;

typedef struct {
  Exchange exchange;
  const Exchanger *exchangers[CONTENDER_COUNT];
  void *states[CONTENDER_COUNT];
} Contest;

/* Names the row, and leaves every contender made and warmed up. Dies if their results differ. */
void contest_open(Contest *, const Series *, int index, Row *);
void contest_close(Contest *);

void contender_create(Contest *, int contender);
void contender_run(Contest *, int contender);
void contender_destroy(Contest *, int contender); /* if it exists */

#endif
