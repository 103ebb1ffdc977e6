/* The two textbook rules. Both count the trials that were ahead at the same step, where with
 * several objectives "ahead" means on all of them. */
#include "daemon/search/prune_rule.h"

enum { ASHA_REDUCTION = 3, MEDIAN_LEAST_PEERS = 5 };

struct standing {
    size_t peers, ahead;
};

static struct standing standing_among(const struct curves *others, const struct curve *curve,
                                      double step)
{
    struct standing standing = {0};
    for (size_t i = 0; i < others->count; i++) {
        const struct curve *other = others->items[i];
        /* A trial that cannot be the answer sets no bar. */
        if (other == curve || !other->feasible || !curve_covers(other, step))
            continue;
        standing.peers++;
        standing.ahead += curve_dominates(other, curve, step);
    }
    return standing;
}

/* Asynchronous successive halving (Li et al. 2020): the best third go on from each rung. */
static bool asha_should_stop(const struct evidence *evidence, const struct curve *curve,
                             double rung)
{
    struct standing standing = standing_among(&evidence->recent, curve, rung);
    size_t places = (standing.peers + 1) / ASHA_REDUCTION;
    return places && standing.ahead >= places;
}

/* Stops a trial that is behind most of the complete ones. */
static bool median_should_stop(const struct evidence *evidence, const struct curve *curve,
                               double checkpoint)
{
    struct standing standing = standing_among(&evidence->finishers, curve, curve_last_step(curve));
    return standing.peers >= MEDIAN_LEAST_PEERS && 2 * standing.ahead > standing.peers;
}

const struct prune_rule prune_asha = {
    .checkpoint_growth = ASHA_REDUCTION,
    .should_stop = asha_should_stop,
};

const struct prune_rule prune_median = {
    .checkpoint_growth = 1.1,
    .should_stop = median_should_stop,
};
