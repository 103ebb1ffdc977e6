/* The two textbook rules. Both count the trials that were ahead at the same step, where with
 * several objectives "ahead" means on all of them. */
#include "daemon/search/prune_rule.h"

enum { ASHA_REDUCTION = 3, MEDIAN_LEAST_PEERS = 5 };

/* Asynchronous successive halving (Li et al. 2020): the best third go on from each rung. */
static enum verdict judge_asha(const struct precedents *precedents, const struct curve *curve,
                               double rung)
{
    struct standing standing = standing_among(&precedents->recent, curve, rung, curve_at);
    size_t places = (standing.peers + 1) / ASHA_REDUCTION;
    return places && standing.ahead >= places ? VERDICT_STOP : VERDICT_GO_ON;
}

/* Stops a trial that is behind most of the complete ones. */
static enum verdict judge_median(const struct precedents *precedents, const struct curve *curve,
                                 double checkpoint)
{
    struct standing standing =
        standing_among(&precedents->finishers, curve, curve_last_step(curve), curve_at);
    bool behind = standing.peers >= MEDIAN_LEAST_PEERS && 2 * standing.ahead > standing.peers;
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
