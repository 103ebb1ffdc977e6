/* The two textbook rules. Both count the trials that were ahead at the same step, where with
 * several objectives "ahead" means on all of them. */
#include "daemon/search/prune_rule.h"

enum { ASHA_REDUCTION = 3, MEDIAN_LEAST_PEERS = 5 };

/* Asynchronous successive halving (Li et al. 2020): the best third go on from each rung. */
static enum verdict judge_asha(const struct precedents *precedents, const struct run *run,
                               double rung)
{
    struct place place = place_among(&precedents->recent, run, rung, curve_at);
    size_t promoted = (place.peers + 1) / ASHA_REDUCTION;
    return promoted && place.ahead >= promoted ? VERDICT_STOP : VERDICT_GO_ON;
}

/* Stops a trial that is behind most of the complete ones. */
static enum verdict judge_median(const struct precedents *precedents, const struct run *run,
                                 double checkpoint)
{
    struct place place =
        place_among(&precedents->finishers, run, curve_last_step(run->curve), curve_at);
    bool behind = place.peers >= MEDIAN_LEAST_PEERS && 2 * place.ahead > place.peers;
    return behind ? VERDICT_STOP : VERDICT_GO_ON;
}

const struct prune_rule prune_asha = {
    .checkpoint_growth = ASHA_REDUCTION,
    .judge = judge_asha,
};

const struct prune_rule prune_median = {
    .checkpoint_growth = 1.1,
    .judge = judge_median,
};
