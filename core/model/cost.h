/* Under a budget of seconds, a trial is worth its promise divided by its cost. The cost counts for
 * less as the budget runs out (Lee 2020), so that dear trials come last, where they are aimed best.
 */
#pragma once

#include "core/model/regression.h"
#include "core/sampler.h"

/* Predicts what to take off the logarithm of a point's promise. NULL without such a budget. */
struct regression *cost_penalty_fit(const struct question *question, const struct digest *digest);
