/* Turns points into the rows that the kernel compares. */
#pragma once

#include "core/space.h"
#include "gp/kernel.h"

/* A kernel with an axis for each parameter, still to be fitted. */
struct kernel *kernel_create(const struct space *space, size_t feature_count);
void kernel_destroy(struct kernel *kernel);

/* Writes a row's axes, from a point on the unit scales. */
void inputs_encode(const struct space *space, const double *unit, double *row);
