#include "tpe/kernel.h"

#include "core/model/vector.h"

#include <math.h>

/* Logarithms below this add nothing to a sum, and would send exp down its slow path. */
constexpr float negligible = -60;

VECTORIZED float kernel_add_gaussian(const struct components *components, float x, float width)
{
    const float *centres = components->centres, *weights = components->weights;
    float *restrict terms = components->terms;
    float peak = -logf(width * sqrtf(2 * (float)M_PI)), curvature = 0.5F / (width * width), sum = 0;
    for (size_t i = 0, count = components->count; i < count; i++) {
        float distance = x - centres[i];
        float term = centres[i] == KERNEL_ABSENT ? 0 : peak - curvature * distance * distance;
        terms[i] += term;
        sum += weights[i] * expf(fmaxf(term, negligible));
    }
    return sum;
}

VECTORIZED float kernel_add_choice(const struct components *components, float x, float same,
                                   float other)
{
    const float *centres = components->centres, *weights = components->weights;
    float *restrict terms = components->terms;
    float log_same = logf(same), log_other = logf(other), sum = 0;
    for (size_t i = 0, count = components->count; i < count; i++) {
        terms[i] += centres[i] == KERNEL_ABSENT ? 0 : centres[i] == x ? log_same : log_other;
        sum += weights[i] * (centres[i] == KERNEL_ABSENT ? 1 : centres[i] == x ? same : other);
    }
    return sum;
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
