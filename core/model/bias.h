/* What sways a proposal besides the results, as a term to add to the logarithm of its promise.
 *
 * The user's defaults attract, less with each result (Hvarfner 2022) and not at all if they did
 * badly. A warm start that began well changes few values at a time. Under a budget of seconds,
 * promise is divided by a power of the cost, which falls as results come in and as the budget runs
 * out (Lee 2020): so dear trials come last, when they are best aimed. Where trials are pruned,
 * their curves have a say too. */
#pragma once

#include "core/model/digest.h"
#include "core/sampler.h"

struct bias;

/* The digest outlives it. */
struct bias *bias_create(const struct question *question, const struct digest *digest);
void bias_destroy(struct bias *bias);

double bias_at(const struct bias *bias, const double *unit);
