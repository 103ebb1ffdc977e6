/* Chooses a kernel's parameters, and the bend of the targets' warp. */
#pragma once

#include "gp/posterior.h"
#include "gp/targets.h"

/* Sets them to the likeliest, given their priors and a row for each target. The search starts from
 * the priors alone, so the result does not depend on earlier fits. */
void kernel_fit(struct kernel *kernel, const double *rows, struct targets *targets);

/* Bends the targets as the kernel was fitted for. `rows` go on with the pending points. */
struct posterior *kernel_condition(const struct kernel *kernel, const double *rows,
                                   struct targets *targets, size_t pending_count);
