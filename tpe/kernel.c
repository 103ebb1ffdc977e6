#include "tpe/kernel.h"

#include "core/model/vector.h"

#include <math.h>

/* Terms this far below the largest add nothing, and would send exp down its slow path. */
static const float negligible = -60;

VECTORIZED void kernel_add_ordered(float *restrict terms, const float *restrict centres,
                                   size_t count, float x, float width)
{
    float peak = -logf(width * sqrtf(2 * (float)M_PI)), curvature = 0.5F / (width * width);
    for (size_t i = 0; i < count; i++) {
        float distance = x - centres[i];
        terms[i] += centres[i] == KERNEL_ABSENT ? 0 : peak - curvature * distance * distance;
    }
}

VECTORIZED void kernel_add_choice(float *restrict terms, const float *restrict centres,
                                  size_t count, float x, float same, float other)
{
    for (size_t i = 0; i < count; i++)
        terms[i] += centres[i] == KERNEL_ABSENT ? 0 : centres[i] == x ? same : other;
}

VECTORIZED float kernel_log_sum_exp(const float *terms, size_t count)
{
    float largest = terms[0], sum = 0;
    for (size_t i = 0; i < count; i++)
        largest = fmaxf(largest, terms[i]);
    for (size_t i = 0; i < count; i++)
        sum += expf(fmaxf(terms[i] - largest, negligible));
    return largest + logf(sum);
}
