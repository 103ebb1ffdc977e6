/* What makes one trial better than another: the objectives and the constraints.
 * Metrics are a JSON object of numbers by name, with null for NaN and the infinities. */
#pragma once

#include "core/json.h"

struct objective {
    char *metric;
    bool maximize;
    bool take_best; /* "reduce": "best" */
    char *pattern;  /* or nullptr */
};

struct constraint {
    char *metric;
    double min, max; /* infinite where not given */
};

struct goals {
    struct objective *objectives;
    size_t objective_count;
    struct constraint *constraints;
    size_t constraint_count;
};

/* Reads the spec's `objective` and `constraints` (or nullptr). Clear it even after a failure. */
bool goals_parse(struct goals *goals, json_t *objective, json_t *constraints, struct error *error);
void goals_clear(struct goals *goals);

/* Whether the objectives mean the same, however they were written. */
bool goals_same_objectives(const struct goals *a, const struct goals *b);

/* How a study with `goals` rates the trials of an earlier one: by its own objectives if the earlier
 * has them by name, or else by the earlier's if those are as many. `*rating` borrows from both. */
bool goals_transfer(const struct goals *goals, const struct goals *earlier, struct goals *rating);

/* The objectives and then the constraints, as one list. */
static inline size_t goals_count(const struct goals *goals)
{
    return goals->objective_count + goals->constraint_count;
}

static inline const char *goals_metric(const struct goals *goals, size_t index)
{
    return index < goals->objective_count
               ? goals->objectives[index].metric
               : goals->constraints[index - goals->objective_count].metric;
}

/* Turns an objective's value into a loss, of which less is better, or back. Never into -0. */
static inline double goals_flip(const struct goals *goals, size_t objective, double number)
{
    return goals->objectives[objective].maximize ? 0 - number : number;
}

/* An objective's loss. NaN if its metric is missing. */
double goals_loss(const struct goals *goals, size_t objective, const json_t *metrics);

/* The same for all objectives. The caller frees it. */
double *goals_losses(const struct goals *goals, const json_t *metrics);

/* How far a metric is outside its bounds; at most 0 inside them. NaN if it is missing. */
double goals_excess(const struct goals *goals, size_t constraint, const json_t *metrics);
bool goals_feasible(const struct goals *goals, const json_t *metrics);

/* The first metric that the goals name and that is absent, or with `finite` is null too. */
const char *goals_missing(const struct goals *goals, const json_t *metrics, bool finite);

/* A trial's `value`: a number or null, or for several objectives a list of them. */
json_t *goals_value(const struct goals *goals, const json_t *metrics);

/* Pareto dominance: `a` is nowhere worse than `b`, and somewhere better. */
static inline bool losses_dominate(const double *a, const double *b, size_t count)
{
    bool better = false;
    for (size_t i = 0; i < count; i++) {
        if (a[i] > b[i])
            return false;
        better |= a[i] < b[i];
    }
    return better;
}
