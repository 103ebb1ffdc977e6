/* A study's finished trials as samplers see them: plain numbers, in the order of finishing.
 * It only ever grows, so whatever a sampler has computed from a prefix stays true. */
#pragma once

#include "core/curve.h"
#include "core/trial.h"

struct observation {
    int64_t trial;
    /* Complete, pruned or failed; or cancelled, which says only that the point was tried. */
    enum trial_state state;
    bool in_space;    /* false where space_place could only place it roughly */
    bool is_imported; /* it never ran in this study */
    double step;      /* how far a pruned trial got; may be NaN */
    double seconds;   /* may be NaN */
    double *point;
    double *unit;        /* the point on each parameter's unit scale */
    double *losses;      /* less is better; finite if complete, the latest if pruned, else NaN */
    double *excess;      /* for each constraint: at most 0 if it is met; may be NaN */
    struct curve *curve; /* may be nullptr; kept only where the spec has `max_steps` */
};

struct history {
    const struct space *space;
    size_t objective_count, constraint_count;
    struct observation *observations;
    size_t count, capacity;
    int64_t space_since; /* trials with lower numbers were made in an earlier form of the space */
    struct point_set *tried; /* the points that are in the space */
};

struct history *history_create(const struct space *space, const struct goals *goals);
void history_destroy(struct history *history);

/* Appends an observation of `point`, with all else NaN for the caller to fill in. */
struct observation *history_append(struct history *history, const double *point, bool in_space);

/* Appends a stored trial. `goals` are those of its own study. */
void history_add_trial(struct history *history, const struct goals *goals,
                       const struct trial *trial);

bool history_contains(const struct history *history, const double *point);

/* How many distinct points of the space it holds. */
size_t history_distinct(const struct history *history);
