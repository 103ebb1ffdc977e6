/* Chooses a kernel's parameters. */
#pragma once

#include "gp/posterior.h"

/* Sets them to the likeliest, given their priors and the evidence. The search starts from the
 * priors alone, so the result does not depend on earlier fits. */
void kernel_fit(struct kernel *kernel, const struct evidence *evidence);
