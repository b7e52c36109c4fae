#ifndef BENCH_EXCHANGE_SUITES_H
#define BENCH_EXCHANGE_SUITES_H

#include "contest.h"

void run_steady_suite(Series, const Options *);
void run_setup_suite(Series, const Options *);

#endif
