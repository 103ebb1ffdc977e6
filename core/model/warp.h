/* Makes losses fit a Gaussian model, whatever their scale and however badly some trials went.
 * Both steps keep their order. */
#pragma once

#include <stddef.h>

/* The better losses keep their shape, from -1 to 0, since the optimum is to be found among them.
 * The others keep only their ranks, as quantiles of a Gaussian above 0. Infinite ones come last.
 * Any up to `kept` count among the better. */
void warp_rank(double *losses, size_t count, double kept);

/* Bends the better ranked losses, as a logarithm would for a positive `bend`, and standardizes them
 * all. Returns the logarithm of the Jacobian, which makes bends comparable by likelihood. */
double warp_bend(const double *ranked, size_t count, double bend, double *warped);

/* Undoes a bend, on a scale where the better losses run from 0 to 1. It is straight beyond them. */
double warp_unbend(double share, double bend);

struct moments {
    double mean, deviation;
};

/* Shifts and scales values to mean 0 and, unless all are equal, deviation 1. */
struct moments standardize(double *values, size_t count);
