/* The inner loops of a mixture's density. Each runs over all components, for one parameter. */
#pragma once

#include <stddef.h>

/* A component that knows nothing of a parameter has this for its centre, and is uniform on it. */
constexpr float KERNEL_ABSENT = -1e6F;

struct components {
    const float *centres, *weights;
    float *terms; /* the logarithm of each one's weighted density, over the parameters so far */
    size_t count;
};

/* Both add one parameter to the terms, and return the weighted sum of its own densities at `x`. */
float kernel_add_gaussian(const struct components *components, float x, float width);
float kernel_add_choice(const struct components *components, float x, float same, float other);

float kernel_log_sum_exp(const float *terms, size_t count);
