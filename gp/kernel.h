/* The covariance of two points, and its derivatives.
 *
 * It is the sum of a Matérn 5/2 kernel over all axes, which can fit anything; a kernel of its own
 * for each axis, which learns main effects from far fewer trials; a constant; and a linear term for
 * each feature. A point is a row of numbers: its axes, and then its features.
 * The functions below take the axes as given: shearing them is up to the caller. */
#pragma once

#include "gp/shear.h"

/* The kernel's parameters for one axis. */
struct axis {
    double relevance; /* the Matérn's inverse squared length */
    double weight;    /* the variance of the main effect */
    double sharpness; /* the main effect's inverse squared length */
    double roughness; /* the distance below which the main effect may have kinks */
};

struct kernel {
    size_t axis_count, feature_count;
    double *reach; /* for each axis, the cap on a difference */
    struct axis *axes;
    double noise, offset;           /* variances; all are relative to the Matérn's */
    double bend;                    /* of the targets that it was fitted to */
    double *latents, *latent_means; /* see prior.h */
    struct shear shear;
};

/* Points by column, for the vector loops. Columns are padded with zeros. */
struct columns {
    double *values;
    size_t count, stride;
};

/* The covariances of `row` with the first `count` points, without noise. `decay` receives the
 * Matérn's derivative by the squared distance. Both are written up to the padding. */
void kernel_row(const struct kernel *kernel, const struct columns *points, size_t count,
                const double *row, double *covariances, double *decay);

double kernel_variance(const struct kernel *kernel, const double *row);

/* The squared distance that the Matérn goes by. */
double kernel_distance(const struct kernel *kernel, const double *a, const double *b);

/* Of the sum over all points of `weights` times the covariance with `row`: the derivative by one of
 * the row's ordered axes. */
double kernel_row_slope(const struct kernel *kernel, const struct columns *points,
                        const double *row, const double *weights, const double *decay,
                        size_t index);

/* Of the sum, over the points up to number `last`, of `weights` times the covariance with that last
 * point, whose row is `row`. Adds to `gradient` the derivatives by the logarithm of each parameter,
 * and to `pulls`, which is laid out as the points are, those by each point's ordered axes.
 * `weights` must be zero after `last`, up to the padding. */
void kernel_row_gradient(const struct kernel *kernel, const struct columns *points, size_t last,
                         const double *row, const double *weights, const double *decay,
                         struct axis *gradient, double *pulls);
