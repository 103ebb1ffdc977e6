/* Parameters trade off: the best learning rate rises with the batch size, say. A kernel that goes
 * axis by axis loses such a slanting valley. So each ordered axis is first moved by a fitted share
 * of the others, which turns the valley to run along an axis. */
#pragma once

#include <stddef.h>

/* With more ordered axes there are too many slopes to learn, and none is sheared. */
enum { MOST_SHEARED = 24 };

struct shear {
    size_t count;
    size_t axes[MOST_SHEARED];
    double slopes[MOST_SHEARED][MOST_SHEARED]; /* of the moved axis, by the other */
};

/* Writes the sheared axes of `moved`, and leaves the rest alone. */
void shear_apply(const struct shear *shear, const double *row, double *moved);

/* Adds to `gradient` the derivatives by the slopes, given those by where one row was moved to.
 * The latter lie `stride` apart. */
void shear_add_gradient(const struct shear *shear, const double *row, const double *pulls,
                        size_t stride, struct shear *gradient);
