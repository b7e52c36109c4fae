#include "stats.h"

#include <math.h>
#include <stdlib.h>

static int ascending(const void *left, const void *right) {
  double a = *(const double *)left, b = *(const double *)right;
  return (a > b) - (a < b);
}

static double quantile(const double *sorted, int count, double fraction) {
  double place = fraction * (count - 1);
  double below = sorted[(int)floor(place)], above = sorted[(int)ceil(place)];
  return below + (above - below) * (place - floor(place));
}

Estimate estimate_median(double *samples, int count) {
  qsort(samples, (size_t)count, sizeof *samples, ascending);
  /* For normal noise the quartiles are 1.349 sigma apart, and the median's error is 1.253 sigma / sqrt(n). */
  double sigma = (quantile(samples, count, 0.75) - quantile(samples, count, 0.25)) / 1.349;
  return (Estimate){quantile(samples, count, 0.5), 1.253 * sigma / sqrt(count)};
}

void geometric_add(GeometricMean *mean, double value) {
  if (isnan(value)) return;
  mean->log_sum += log(value);
  mean->count++;
}

double geometric_mean(GeometricMean mean) { return mean.count ? exp(mean.log_sum / mean.count) : NAN; }
