/* The best trials make one density and the others a second. A point is promising where the first
 * is high and the second low. */
#pragma once

#include "core/model/digest.h"
#include "tpe/mixture.h"

struct parzen {
    struct mixture *good, *bad;
};

/* Takes a loss for each member. `room` is for the points that parzen_avoid will add. */
struct parzen *parzen_create(const struct history *history, const struct digest *digest,
                             const double *losses, size_t room);
void parzen_destroy(struct parzen *parzen);

/* Counts a point among the others, which keeps proposals away from it. */
void parzen_avoid(struct parzen *parzen, const double *unit);

/* The logarithm of the densities' ratio. */
double parzen_promise(struct parzen *parzen, const double *unit);
