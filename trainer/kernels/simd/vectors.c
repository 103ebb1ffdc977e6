/* What optimizers do to long vectors. Each is one pass, which the compiler vectorizes. */
#include "trainer/kernels/simd/simd.h"

#include <math.h>

#define VECTORIZED_FOR _Pragma("omp simd") for

static double dot(const struct operands *operands, size_t first, size_t count)
{
    const float *x = operands->x + first, *y = operands->y + first;
    vector sums = splat(0);
    for (size_t i = 0; i < count; i += LANES)
        sums += load(x + i) * load(y + i);
    return sum_lanes(sums);
}

static double combine(const struct operands *shared, size_t first, size_t count)
{
    const struct operands o = *shared;
    VECTORIZED_FOR (size_t i = first; i < first + count; i++)
        o.out[i] = o.a * o.x[i] + o.b * o.y[i];
    return 0;
}

static double multiply(const struct operands *shared, size_t first, size_t count)
{
    const struct operands o = *shared;
    VECTORIZED_FOR (size_t i = first; i < first + count; i++)
        o.out[i] = o.a * o.x[i] * o.y[i];
    return 0;
}

static double precondition(const struct operands *shared, size_t first, size_t count)
{
    const struct operands o = *shared;
    VECTORIZED_FOR (size_t i = first; i < first + count; i++) {
        float root = sqrtf(o.x[i] + o.a);
        o.out[i] = 1 / (root * sqrtf(root));
    }
    return 0;
}

/* Nesterov's momentum, with the weights kept at the point where it takes the next gradient. */
static void sgd(const struct step *shared, size_t first, size_t count, const float *gradient)
{
    const struct step step = *shared;
    float *weights = step.weights + first, *velocity = step.mean + first;
    VECTORIZED_FOR (size_t i = 0; i < count; i++) {
        float push = -step.rate * (gradient[i] + step.l2 * weights[i]);
        float speed = step.momentum * velocity[i] + push;
        velocity[i] = speed;
        weights[i] += step.nesterov ? step.momentum * speed + push : speed;
    }
}

static void adagrad(const struct step *shared, size_t first, size_t count, const float *gradient)
{
    const struct step step = *shared;
    float *weights = step.weights + first, *squares = step.squares + first;
    VECTORIZED_FOR (size_t i = 0; i < count; i++) {
        float slope = gradient[i] + step.l2 * weights[i];
        squares[i] += slope * slope;
        weights[i] -= step.rate * slope / (sqrtf(squares[i]) + step.epsilon);
    }
}

/* The caller folds both corrections of bias into `rate` and `epsilon`. */
static void adam(const struct step *shared, size_t first, size_t count, const float *gradient)
{
    const struct step step = *shared;
    float *weights = step.weights + first, *mean = step.mean + first;
    float *squares = step.squares + first;
    VECTORIZED_FOR (size_t i = 0; i < count; i++) {
        float slope = gradient[i] + step.l2 * weights[i];
        float average = slope + step.momentum * (mean[i] - slope);
        float square = slope * slope + step.memory * (squares[i] - slope * slope);
        mean[i] = average;
        squares[i] = square;
        weights[i] -= step.rate * average / (sqrtf(square) + step.epsilon);
    }
}

static void limit_norms(float *panel, size_t rows, size_t width, size_t bias, float radius)
{
    float factors[PANEL_WIDTH] = {};
    for (size_t row = 0; row < rows; row++)
        for (size_t i = 0; i < width && row != bias; i += LANES) {
            vector weights = load(panel + row * width + i);
            store(factors + i, load(factors + i) + weights * weights);
        }

    bool exceeded = false;
    for (size_t i = 0; i < width; i++) {
        factors[i] = factors[i] > radius * radius ? radius / sqrtf(factors[i]) : 1;
        exceeded |= factors[i] < 1;
    }
    for (size_t row = 0; row < rows && exceeded; row++)
        for (size_t i = 0; i < width && row != bias; i += LANES)
            store(panel + row * width + i, load(panel + row * width + i) * load(factors + i));
}

const struct vector_kernels EXPORT(vectors) = {
    dot, combine, multiply, precondition, sgd, adagrad, adam, limit_norms,
};
