/* The two textbook rules. Both count the trials that were ahead at the same step, where with
 * several objectives "ahead" means on all of them. */
#include "daemon/search/prune_rule.h"

enum { ASHA_REDUCTION = 3, MEDIAN_LEAST_PEERS = 5 };

/* Asynchronous successive halving (Li et al. 2020): the best third go on from each rung. */
static bool misses_promotion(struct precedents *precedents, const struct run *run, double rung)
{
    struct place place = place_among(&precedents->recent, run, rung);
    size_t promoted = (place.peers + 1) / ASHA_REDUCTION;
    return promoted && place.ahead >= promoted;
}

static bool is_behind_most(struct precedents *precedents, const struct run *run, double checkpoint)
{
    struct place place = place_among(&precedents->finishers, run, curve_last_step(run->curve));
    return place.peers >= MEDIAN_LEAST_PEERS && 2 * place.ahead > place.peers;
}

const struct prune_rule prune_asha = {
    .checkpoint_growth = ASHA_REDUCTION,
    .should_stop = misses_promotion,
};

const struct prune_rule prune_median = {
    .checkpoint_growth = 1.1,
    .should_stop = is_behind_most,
};
