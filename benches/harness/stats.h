#ifndef BENCH_STATS_H
#define BENCH_STATS_H

typedef struct {
  double median;
  double error; /* standard error of the median, from the quartiles */
} Estimate;

/* Sorts the samples. */
Estimate estimate_median(double *samples, int count);

typedef struct {
  double log_sum;
  int count;
} GeometricMean;

/* NaN stands for a missing value: it is left out, and it is the mean of nothing. */
void geometric_add(GeometricMean *, double value);
double geometric_mean(GeometricMean);

#endif
