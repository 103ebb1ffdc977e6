/* A trial's learning curve, thinned to a bounded number of points and read at any step by
 * interpolation. So trials that report at different steps can still be compared. */
#pragma once

#include "core/spec.h"

/* Before this share of the full length, a curve tells little, and stopping it saves no more. */
constexpr double curve_earliest_share = 0.01;

struct curve {
    const struct spec *spec;
    double *unit; /* its trial's point on the unit scales; NaN where inactive */
    double *rows; /* each a step, then a loss for each objective */
    size_t count, capacity;
};

struct curve *curve_create(const struct spec *spec, const double *point);
void curve_destroy(struct curve *curve);

/* A loss that is not finite is kept as +inf. Under "reduce": "best", a curve never rises. */
void curve_extend(struct curve *curve, double step, const double *losses);

/* The rest need a curve with at least one point. */
double curve_step(const struct curve *curve, size_t index);
double curve_first_step(const struct curve *curve);
double curve_last_step(const struct curve *curve);
double curve_last_loss(const struct curve *curve, size_t objective);

/* Whether it tells of a step. A complete trial stays where it ended, even if that was early. */
bool curve_covers(const struct curve *curve, bool is_complete, double step);

/* A curve is level before its first step and after its last. */
double curve_at(const struct curve *curve, size_t objective, double step);

/* How far it is behind another there. */
double curve_gap(const struct curve *curve, const struct curve *other, size_t objective,
                 double step);
