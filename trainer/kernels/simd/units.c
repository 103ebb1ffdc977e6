/* Non-linearities and dropout, each forward beside its derivative. Derivatives are computed from
 * the outputs, so the sums that went in need not be kept. */
#include "trainer/kernels/simd/simd.h"

#include <sys/param.h>

SPECIALIZED vector output(const enum activation activation, vector sum)
{
    switch (activation) {
    case ACTIVATION_RELU:
        return at_least(sum, splat(0));
    case ACTIVATION_TANH:
        return hyperbolic_tangent(sum);
    case ACTIVATION_SIGMOID:
        return logistic(sum, exponential(minus_magnitude(sum)));
    default:
        return sum;
    }
}

SPECIALIZED vector slope(const enum activation activation, vector output)
{
    switch (activation) {
    case ACTIVATION_RELU:
        return only(output > 0, splat(1));
    case ACTIVATION_TANH:
        return 1 - output * output;
    case ACTIVATION_SIGMOID:
        return output * (1 - output);
    default:
        return splat(1);
    }
}

/* Both halves of the key go in, so that no row's mask is a shifted copy of another's. */
SPECIALIZED words hash(uint64_t key, size_t first_unit)
{
    words bits = ((words)lanes_from(first_unit) + (uint32_t)key) * 0x9e3779b1;
    bits = (bits ^ bits >> 15 ^ (uint32_t)(key >> 32)) * 0x85ebca6b;
    return (bits ^ bits >> 13) * 0xc2b2ae35;
}

SPECIALIZED void activate_as(const struct units *shared, const enum activation activation)
{
    const struct units units = *shared;
    const uint32_t threshold = (uint32_t)MIN(units.keep * 0x1p32, UINT32_MAX);
    const float scale = 1 / units.keep;
    for (size_t row = 0; row < units.rows; row++) {
        float *values = matrix_row(units.outputs, row);
        for (size_t i = 0; i < units.width; i += LANES) {
            /* Adding zero turns -0.0 into 0.0. */
            vector value = output(activation, load(values + i)) * scale + 0.f;
            if (units.keep < 1)
                value =
                    choose(hash(units.keys[row], units.first + i) < threshold, value, splat(-0.f));
            store(values + i, value);
        }
    }
}

SPECIALIZED void differentiate_as(const struct units *shared, struct matrix changes,
                                  const enum activation activation)
{
    const struct units units = *shared;
    const float scale = 1 / units.keep;
    for (size_t row = 0; row < units.rows; row++) {
        float *values = matrix_row(changes, row);
        for (size_t i = 0; i < units.width; i += LANES) {
            vector given = load(matrix_row(units.outputs, row) + i);
            vector change = load(values + i) * slope(activation, given * units.keep) * scale;
            store(values + i, only((mask)given != INT32_MIN, change));
        }
    }
}

static void activate(const struct units *units)
{
    UNROLLED_FOR (enum activation each = 0; each <= ACTIVATION_LINEAR; each++)
        if (units->activation == each)
            activate_as(units, each);
}

static void differentiate(const struct units *units, struct matrix changes)
{
    UNROLLED_FOR (enum activation each = 0; each <= ACTIVATION_LINEAR; each++)
        if (units->activation == each)
            differentiate_as(units, changes, each);
}

const struct unit_kernels EXPORT(units) = {activate, differentiate};
