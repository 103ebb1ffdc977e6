/* What a pruning rule is shown, and what it answers. Rules keep no state of their own. */
#pragma once

#include "daemon/search/precedents.h"

struct prune_rule {
    /* A trial is judged whenever it passes a checkpoint; each is this many times the last. */
    double checkpoint_growth;
    bool forecasts; /* which takes a known full length */
    /* `checkpoint` is the latest that the curve has passed, or else its first step. */
    bool (*should_stop)(struct precedents *precedents, const struct run *run, double checkpoint);
};

extern const struct prune_rule prune_asha, prune_auto, prune_median;
