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
    bool feasible;        /* known to meet the constraints */
    bool audited;         /* let run to the end, to check on the pruner */
    bool doomed;          /* by the verdict on its latest report */
    double *unit;         /* its point on the unit scale; NaN where inactive */
    double previous_step; /* the one reported before the last; -inf until there is one */
    double *rows;         /* each a step, then a loss for each objective */
    size_t count, capacity;
};

struct curve *curve_create(const struct spec *spec, int64_t trial, const double *point);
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

/* As curve_at, but a recent value stands if it was better: a spike is not a level. */
double curve_steady_at(const struct curve *curve, size_t objective, double step);

typedef double curve_reader(const struct curve *curve, size_t objective, double step);

/* Whether `a` is no worse on any objective, and better on one, at a step that both cover. */
bool curve_dominates(const struct curve *a, const struct curve *b, double step, curve_reader *read);

enum { MOST_CURVES = 256 };

/* Oldest first. It holds a reference to each. */
struct curves {
    struct curve *items[MOST_CURVES];
    size_t count;
};

/* A full list drops its oldest. */
void curves_add(struct curves *curves, struct curve *curve);
void curves_remove(struct curves *curves, size_t index);
void curves_clear(struct curves *curves);

/* How many other curves could be the answer and are known at a step, and how many of those
 * dominate this one there. */
struct standing {
    size_t peers, ahead;
};
struct standing standing_among(const struct curves *others, const struct curve *curve, double step,
                               curve_reader *read);
