/* Makes losses fit a Gaussian model, whatever their scale and however badly some trials went. */
#pragma once

#include <stddef.h>

/* Replaces losses, in the same order, by finite values of mean 0 and deviation 1, or all 0 if they
 * are equal. An infinite loss comes last. */
void warp_losses(double *losses, size_t count);

/* Shifts and scales finite values to mean 0 and deviation 1. Returns what 0 has become. */
double standardize(double *values, size_t count);
