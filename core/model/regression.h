/* Bayesian ridge regression on a parabola for each ordered parameter and a level for each choice.
 */
#pragma once

#include "core/model/digest.h"
#include "core/model/random.h"

struct regression;

/* Takes a target for each member; those that are not finite are left out. With `random`, the
 * coefficients are drawn from their posterior. */
struct regression *regression_fit(const struct space *space, const struct digest *digest,
                                  const double *targets, struct random *random);
void regression_destroy(struct regression *regression);

/* Less the mean of the targets. */
double regression_predict(const struct regression *regression, const double *unit);
