/* A trial's learning curve, thinned to a bounded number of points and read at any step by
 * interpolation. So trials that report at different steps can still be compared. */
#pragma once

#include "core/spec.h"
#include "core/trial.h"

struct curve {
    int references;
    const struct goals *goals;
    int64_t trial;
    enum trial_state state;
    bool feasible; /* known to meet the constraints */
    double *point;
    double previous_step; /* the one reported before the last; -inf until there is one */
    double *rows;         /* each a step, then a loss for each objective */
    size_t count, capacity;
};

struct curve *curve_create(const struct spec *spec, int64_t trial, const double *point);
struct curve *curve_retain(struct curve *curve);
void curve_release(struct curve *curve);

/* A loss that is not finite is kept as +inf. Under "reduce": "best", a curve never rises. */
void curve_extend(struct curve *curve, double step, const double *losses);

/* These need a curve with at least one point. */
double curve_first_step(const struct curve *curve);
double curve_last_step(const struct curve *curve);
double curve_last_loss(const struct curve *curve, size_t objective);

/* Whether the curve is known at a step. That of a complete trial stays level after its end. */
bool curve_covers(const struct curve *curve, double step);
double curve_at(const struct curve *curve, size_t objective, double step);

/* Whether `a` is no worse on any objective, and better on one, at a step that both cover. */
bool curve_dominates(const struct curve *a, const struct curve *b, double step);
