#ifndef BENCH_SUITES_H
#define BENCH_SUITES_H

#include "harness/options.h"

void run_index_suite(const Options *);
void run_setup_suite(const Options *);

#endif
