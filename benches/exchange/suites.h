#ifndef BENCH_EXCHANGE_SUITES_H
#define BENCH_EXCHANGE_SUITES_H

#include "harness/options.h"

void run_steady_suite(const Options *);
void run_setup_suite(const Options *);

#endif
