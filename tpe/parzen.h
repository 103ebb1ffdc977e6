/* The best trials make one density and the others a second. A point is promising where the first
 * is high and the second low. */
#pragma once

#include "core/model/digest.h"
#include "core/sampler.h"
#include "tpe/mixture.h"

struct parzen {
    struct mixture *good, *bad;
};

/* Takes a loss for each member. Pending points count among the others, which keeps proposals away
 * from them. */
struct parzen *parzen_create(const struct question *question, const struct digest *digest,
                             const double *losses);
void parzen_destroy(struct parzen *parzen);

/* The logarithm of the densities' ratio. */
double parzen_promise(struct parzen *parzen, const double *unit);
