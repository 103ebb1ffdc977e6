/* A way out of a local optimum. Once a search has stalled, every other trial is proposed as if the
 * half of the trials nearest to the best had not been made, and stays away from them. */
#pragma once

#include "core/model/climb.h"
#include "core/model/digest.h"
#include "gp/kernel.h"

struct detour {
    struct digest digest; /* the trials to go by */
    struct guide guide;   /* keeps away from the others */
    const struct space *space;
    const struct kernel *kernel;
    double *best, *row;
    double radius;
};

/* nullptr unless it is time for one. The arguments outlive it. */
struct detour *detour_create(const struct question *question, const struct digest *digest,
                             const struct kernel *kernel);
void detour_destroy(struct detour *detour);
