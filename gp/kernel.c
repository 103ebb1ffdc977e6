/* A main effect has the Cauchy kernel 1 / (1 + d²): it mixes all lengths, and needs no exp. A term
 * in |d| beside the square lets it turn sharply. */
#include "gp/kernel.h"

#include "core/model/vector.h"

#include <math.h>

/* Beyond this the Matérn is nothing, and exp would take its slow path. */
constexpr double farthest = 200;

static inline double gap_between(double a, double b, double reach)
{
    return fmin(fabs(a - b), reach);
}

static inline double falloff(struct axis axis, double gap)
{
    return 1 + axis.sharpness * gap * (gap + axis.roughness);
}

static inline double main_effect(struct axis axis, double gap)
{
    return 1 / falloff(axis, gap);
}

/* The covariance's derivative by a point's place on an ordered axis. At a kink it is taken as 0. */
static inline double slope(struct axis axis, double difference, double effect, double decay)
{
    double kink = difference == 0 ? 0 : copysign(axis.roughness, difference);
    return 2 * difference * axis.relevance * decay -
           (2 * difference + kink) * axis.weight * axis.sharpness * effect * effect;
}

VECTORIZED void kernel_row(const struct kernel *kernel, const struct columns *points, size_t count,
                           const double *row, double *restrict covariances, double *restrict decay)
{
    count = PADDED(count, double);
    double *distances = decay, offset = kernel->offset;
    for (size_t i = 0; i < count; i++) {
        covariances[i] = offset;
        distances[i] = 0;
    }
    /* Dividing takes most of the time, so axes go in pairs, over a common denominator. */
    for (size_t j = 0; j < kernel->axis_count; j += 2) {
        size_t k = j + 1 < kernel->axis_count ? j + 1 : j;
        struct axis one = kernel->axes[j], other = k > j ? kernel->axes[k] : (struct axis){};
        const double *xs = points->values + j * points->stride,
                     *ys = points->values + k * points->stride;
        double x = row[j], y = row[k], x_reach = kernel->reach[j], y_reach = kernel->reach[k];
        for (size_t i = 0; i < count; i++) {
            double dx = gap_between(x, xs[i], x_reach), dy = gap_between(y, ys[i], y_reach);
            double a = falloff(one, dx), b = falloff(other, dy);
            distances[i] += one.relevance * dx * dx + other.relevance * dy * dy;
            covariances[i] += (one.weight * b + other.weight * a) / (a * b);
        }
    }
    const double *column = points->values + kernel->axis_count * points->stride;
    for (size_t j = 0; j < kernel->feature_count; j++, column += points->stride) {
        double x = row[kernel->axis_count + j];
        for (size_t i = 0; i < count; i++)
            covariances[i] += x * column[i];
    }
    for (size_t i = 0; i < count; i++) {
        double r = fmin(sqrt(5 * distances[i]), farthest), tail = exp(-r);
        covariances[i] += (1 + r + r * r * (1.0 / 3)) * tail;
        decay[i] = -(5.0 / 6) * (1 + r) * tail;
    }
}

double kernel_variance(const struct kernel *kernel, const double *row)
{
    double variance = 1 + kernel->offset;
    for (size_t j = 0; j < kernel->axis_count; j++)
        variance += kernel->axes[j].weight;
    for (size_t j = kernel->axis_count; j < kernel->axis_count + kernel->feature_count; j++)
        variance += row[j] * row[j];
    return variance;
}

double kernel_distance(const struct kernel *kernel, const double *a, const double *b)
{
    double sum = 0;
    for (size_t j = 0; j < kernel->axis_count; j++)
        sum += kernel->axes[j].relevance * pow(gap_between(a[j], b[j], kernel->reach[j]), 2);
    return sum;
}

VECTORIZED double kernel_row_slope(const struct kernel *kernel, const struct columns *points,
                                   const double *row, const double *weights, const double *decay,
                                   size_t index)
{
    struct axis axis = kernel->axes[index];
    const double *column = points->values + index * points->stride;
    double sum = 0;
    for (size_t i = 0; i < points->stride; i++) {
        double difference = row[index] - column[i];
        double effect = main_effect(axis, fabs(difference));
        sum += weights[i] * slope(axis, difference, effect, decay[i]);
    }
    return sum;
}

VECTORIZED void kernel_row_gradient(const struct kernel *kernel, const struct columns *points,
                                    size_t last, const double *row, const double *weights,
                                    const double *decay, struct axis *gradient,
                                    double *restrict pulls)
{
    size_t count = PADDED(last + 1, double);
    const double *column = points->values;
    for (size_t j = 0; j < kernel->axis_count;
         j++, column += points->stride, pulls += points->stride) {
        struct axis axis = kernel->axes[j];
        double x = row[j], reach = kernel->reach[j];
        double relevance = 0, weight = 0, sharpness = 0, roughness = 0, own_pull = 0;
        for (size_t i = 0; i < count; i++) {
            double gap = gap_between(x, column[i], reach), effect = main_effect(axis, gap);
            double pull = weights[i] * slope(axis, x - column[i], effect, decay[i]);
            relevance += weights[i] * decay[i] * gap * gap;
            weight += weights[i] * effect;
            sharpness += weights[i] * effect * (effect - 1);
            roughness -= weights[i] * effect * effect * gap;
            own_pull += pull;
            pulls[i] -= pull;
        }
        gradient[j].relevance += axis.relevance * relevance;
        gradient[j].weight += axis.weight * weight;
        gradient[j].sharpness += axis.weight * sharpness;
        gradient[j].roughness += axis.weight * axis.sharpness * axis.roughness * roughness;
        pulls[last] += own_pull;
    }
}
