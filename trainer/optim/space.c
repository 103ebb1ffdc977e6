#include "trainer/optim/space.h"

#include <string.h>
#include <sys/param.h>

/* Sums are taken over fixed slices, so that rounding does not depend on the number of threads;
 * and a run within a slice is short enough to be summed in floats. */
enum { SLICES = 128, RUN = 2048 };

struct sweep {
    sweep_kernel *kernel;
    struct operands operands;
    size_t size, slice_size;
    double sums[SLICES];
};

static void sweep_slices(void *context, size_t first, size_t count)
{
    struct sweep *sweep = context;
    for (size_t slice = first; slice < first + count; slice++) {
        size_t end = MIN((slice + 1) * sweep->slice_size, sweep->size);
        double sum = 0;
        for (size_t at = slice * sweep->slice_size; at < end; at += RUN)
            sum += sweep->kernel(&sweep->operands, at, MIN(RUN, end - at));
        sweep->sums[slice] = sum;
    }
}

double space_sweep(const struct space *space, sweep_kernel *kernel, struct operands operands)
{
    struct sweep sweep = {kernel, operands, space->size, RUN, {}};
    sweep.slice_size *= MAX(divide_up(space->size, (size_t)SLICES * RUN), 1);
    size_t slices = divide_up(space->size, sweep.slice_size);
    engine_divide(space->engine, slices, sweep.slice_size, sweep_slices, &sweep);
    double sum = 0;
    for (size_t slice = 0; slice < slices; slice++)
        sum += sweep.sums[slice];
    return sum;
}

static const struct vector_kernels *kernels(const struct space *space)
{
    return space->engine->kernels->vectors;
}

double space_dot(const struct space *space, const float *x, const float *y)
{
    double part = space_sweep(space, kernels(space)->dot, (struct operands){.x = x, .y = y});
    return space->total ? space->total(space->context, part) : part;
}

void space_combine(const struct space *space, float *out, float a, const float *x, float b,
                   const float *y)
{
    space_sweep(space, kernels(space)->combine, (struct operands){out, x, y, a, b});
}

void space_scale(const struct space *space, float *out, float a, const float *x)
{
    space_combine(space, out, a, x, 0, x);
}

void space_multiply(const struct space *space, float *out, const float *x, const float *y)
{
    space_sweep(space, kernels(space)->multiply, (struct operands){out, x, y, 1, 0});
}

void space_clear(const struct space *space, float *out)
{
    memset(out, 0, space->size * sizeof *out);
}
