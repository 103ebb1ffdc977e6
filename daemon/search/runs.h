/* What a pruner remembers of trials, and how they compare at a step. */
#pragma once

#include "core/curve.h"
#include "core/trial.h"

struct run {
    int references;
    int64_t trial;
    struct curve *curve;
    enum trial_state state;
    bool feasible; /* known to meet the constraints */
    double due;    /* the checkpoint that its latest report passed, or NaN */
};

struct run *run_create(const struct spec *spec, int64_t trial, const double *point);
void run_release(struct run *run);

static inline bool run_has_result(const struct run *run)
{
    return run->state == TRIAL_COMPLETE || run->state == TRIAL_PRUNED;
}

/* Whether its curve is known at a step. That of a complete trial stays level after its end. */
bool run_covers(const struct run *run, double step);

/* Whether `a` is no worse on any objective, and better on one, at a step that both cover. */
bool run_is_ahead(const struct run *a, const struct run *b, double step);

enum { MOST_RUNS = 256 };

/* Oldest first. It holds a reference to each. */
struct runs {
    struct run *items[MOST_RUNS];
    size_t count;
};

/* A full list drops its oldest. */
void runs_add(struct runs *runs, struct run *run);
void runs_remove(struct runs *runs, size_t index);
void runs_clear(struct runs *runs);

/* How many others could be the answer and are known at a step, and how many of those are ahead. */
struct place {
    size_t peers, ahead;
};
struct place place_among(const struct runs *others, const struct run *run, double step);
