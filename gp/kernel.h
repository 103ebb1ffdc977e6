/* The covariance of two points, and its derivatives.
 *
 * It is the sum of a Matérn 5/2 kernel over all axes, which can fit anything; a kernel of its own
 * for each axis, which learns main effects from far fewer trials; a constant; and a linear term for
 * each feature. A point is a row of numbers: its axes, and then its features. */
#pragma once

#include <stddef.h>

/* The kernel's parameters for one axis. */
struct axis {
    double relevance; /* the Matérn's inverse squared length */
    double weight;    /* the variance of the main effect */
    double sharpness; /* the main effect's inverse squared length */
};

struct kernel {
    size_t axis_count, feature_count;
    double *reach; /* for each axis, the cap on a squared difference */
    struct axis *axes;
    double noise, offset;           /* variances; all are relative to the Matérn's */
    double bend;                    /* of the targets that it was fitted to */
    double *latents, *latent_means; /* see fit.c */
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

/* Adds to `gradient` the sum over points of `weights` times the covariance's derivative by the
 * logarithm of each parameter. `weights` must be zero from `count` up to the padding. */
void kernel_row_gradient(const struct kernel *kernel, const struct columns *points, size_t count,
                         const double *row, const double *weights, const double *decay,
                         struct axis *gradient);
