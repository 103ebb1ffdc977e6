/* A search settles on the choice that did best while the other parameters were still untuned,
 * though another optimizer, say, may do better with values of its own. So once trials crowd at the
 * best one and gain no more, most go to other choices, each searched as if it were a study by
 * itself. */
#pragma once

#include "core/model/climb.h"
#include "core/model/digest.h"

struct excursion {
    struct digest digest; /* the trials that made the choice */
    struct guide guide;   /* keeps to it */
    const struct space *space;
    size_t parameter;
    double *pins; /* the choice, and NaN for all other parameters */
};

/* nullptr unless it is time for one. The arguments outlive it. */
struct excursion *excursion_create(const struct question *question, const struct digest *digest);
void excursion_destroy(struct excursion *excursion);

/* Writes a random point and returns true if there is an excursion with too few trials for a model.
 */
bool excursion_open(struct excursion *excursion, const struct question *question, double *point);
