/* Arithmetic on vectors as long as the weights. Threads share each pass. A process may hold only
 * its shard of every vector: then `total` makes its sums global, and nothing else changes. */
#pragma once

#include "trainer/kernels/engine.h"

struct space {
    struct engine *engine;
    size_t size; /* a multiple of LINE */

    /* Optional: the sum of `part` over all processes, the same on each. */
    double (*total)(void *context, double part);
    void *context;
};

double space_dot(const struct space *space, const float *x, const float *y);

/* In all of these, `out` may be one of the inputs. */
void space_combine(const struct space *space, float *out, float a, const float *x, float b,
                   const float *y);
void space_scale(const struct space *space, float *out, float a, const float *x);
void space_multiply(const struct space *space, float *out, const float *x, const float *y);
void space_clear(const struct space *space, float *out);

/* Runs any kernel over the whole length, and returns this process's part of its sum. */
double space_sweep(const struct space *space, sweep_kernel *kernel, struct operands operands);
