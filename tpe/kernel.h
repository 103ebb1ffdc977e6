/* The inner loops of a mixture's density. Each runs over all components, for one parameter. */
#pragma once

#include <stddef.h>

/* A component that knows nothing of a parameter has this for its centre, and is uniform on it. */
#define KERNEL_ABSENT (-1e6F)

/* Adds to each term the log density at `x` of a Gaussian. */
void kernel_add_ordered(float *terms, const float *centres, size_t count, float x, float width);

/* Adds `same` to the terms whose centre is `x`, and `other` to the rest. */
void kernel_add_choice(float *terms, const float *centres, size_t count, float x, float same,
                       float other);

float kernel_log_sum_exp(const float *terms, size_t count);
