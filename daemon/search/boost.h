/* A regression model for importance: gradient-boosted trees. Trees take categories, inactive
 * parameters and cliffs as they come, and the fit takes time in proportion to the data. */
#pragma once

#include "core/space.h"

#include <gsl/gsl_rng.h>

struct boost;

/* The space outlives the model. */
struct boost *boost_fit(const struct space *space, const double *const *points,
                        const double *values, size_t count, gsl_rng *random);
void boost_destroy(struct boost *boost);

/* The model reads a point as one small code for each parameter. */
void boost_encode(const struct boost *boost, const double *point, uint8_t *codes);
double boost_predict(const struct boost *boost, const uint8_t *codes);
