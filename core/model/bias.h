/* What sways a proposal besides the results, as a term to add to the logarithm of its promise.
 *
 * The user's defaults attract, less with each result (Hvarfner 2022) and not at all if they did
 * badly. A search that began well, from them or from an earlier study, changes few values at a
 * time. Under a budget of seconds, promise is divided by a power of the cost, which falls as
 * results come in and as the budget runs out (Lee 2020): so dear trials come last, when they are
 * best aimed. Where trials are pruned, their curves have a say too. */
#pragma once

#include "core/model/digest.h"
#include "core/sampler.h"

struct bias;

/* Good defaults count as this share of the head start that an earlier study gives. */
constexpr double bias_defaults_share = 0.5;

/* The digest outlives it. */
struct bias *bias_create(const struct question *question, const struct digest *digest);
void bias_destroy(struct bias *bias);

double bias_at(const struct bias *bias, const double *unit);

/* From 1 if the defaults have the best of the members' losses, to 0 if they are no better than the
 * median, or if there are none. */
double bias_credit_of_defaults(const struct question *question, const struct digest *digest,
                               const double *losses);
