/* What every sampler is asked, and how it answers.
 *
 * The answer depends on the question alone. A sampler's state is only a cache of work on the
 * history: one that is created afresh, as after a restart, proposes the same point. Proposals
 * for one study never overlap, but those for several run on different threads. */
#pragma once

#include "core/history.h"

struct question {
    const struct spec *spec;
    const struct history *history; /* the same one each time, perhaps longer */
    const double *const *pending;  /* the points of trials that are queued or running */
    size_t pending_count;
    /* The studies of `warm_start`, placed in this space, with losses on their own scales. */
    const struct history *const *related;
    size_t related_count;
    int64_t seed, trial;   /* the only sources of randomness */
    double time_spent;     /* the share of a `seconds` budget that is used; NaN without one */
    bool is_pinned;        /* the user's values will replace some of the answer's */
    bool ignores_defaults; /* they do not attract the proposal */
};

struct sampler_type {
    /* Both are nullptr for a sampler without state. The spec outlives the state. */
    void *(*create)(const struct spec *spec);
    void (*destroy)(void *state);
    /* Writes a point of the space. */
    void (*propose)(void *state, const struct question *question, double *point);
};
