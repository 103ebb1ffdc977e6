/* What a pruning rule is shown, and what it answers. Rules keep no state of their own. */
#pragma once

#include "daemon/search/runs.h"

enum { MOST_FINISHERS = 32 };

struct precedents {
    const struct spec *spec;
    struct runs recent;    /* the latest trials to report, whatever became of them */
    struct runs finishers; /* complete and feasible: the latest, and the best of all time */
};

enum verdict { VERDICT_GO_ON, VERDICT_STOP, VERDICT_AUDIT };

struct prune_rule {
    /* A trial is judged whenever it passes a checkpoint; each is this many times the last. */
    double checkpoint_growth;
    bool needs_max_steps;
    /* `checkpoint` is the latest that the curve has passed, or else its first step. */
    enum verdict (*judge)(const struct precedents *precedents, const struct run *run,
                          double checkpoint);
};

extern const struct prune_rule prune_asha, prune_auto, prune_median;
