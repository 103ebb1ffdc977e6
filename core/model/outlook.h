/* Where a trial will end, going by its parameters, by its curve so far, and by all that other
 * curves have shown, finished or not. */
#pragma once

#include "core/model/drift.h"

struct outlook;

/* Of a trial's final height; see ladder.h. */
struct forecast {
    double mean, deviation;
};

/* Traits are worth fitting again only as a study grows by a quarter or so. Gives the number of
 * trials at which that was last due. */
size_t outlook_last_fit(size_t trials);

/* Writes the likeliest traits. They depend on the examples alone. */
void outlook_fit(const struct examples *examples, size_t objective, double *traits);

/* It keeps no hold on its arguments, but the space outlives it. */
struct outlook *outlook_create(const struct examples *examples, size_t objective,
                               const double *traits);
void outlook_destroy(struct outlook *outlook);

const struct ladder *outlook_ladder(const struct outlook *outlook);

struct forecast outlook_of_point(const struct outlook *outlook, const double *unit);

/* A curve that is among the examples is taken for a twin of itself, which errs little. */
struct forecast outlook_of_curve(const struct outlook *outlook, const struct curve *curve);

/* The loss that a forecast expects. */
double outlook_loss(const struct outlook *outlook, struct forecast forecast);

/* The logarithm of the height by which a trial is expected to get under a loss. */
double outlook_log_promise(const struct outlook *outlook, struct forecast forecast, double loss);
