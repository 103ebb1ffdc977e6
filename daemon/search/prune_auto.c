/* Stops a trial that is further behind than any of the best finishers ever was. */
#include "daemon/search/prune_rule.h"

#include <math.h>

enum { CONTENDERS = 3 };

static bool should_stop(const struct evidence *evidence, const struct curve *curve,
                        double checkpoint)
{
    const struct curves *finishers = &evidence->finishers;
    double step = curve_last_step(curve);
    for (size_t i = 0; i < finishers->count; i++) {
        const struct curve *finisher = finishers->items[i];
        size_t beaten_by = 0;
        for (size_t j = 0; j < finishers->count; j++)
            beaten_by += curve_dominates(finishers->items[j], finisher, INFINITY);
        if (beaten_by < CONTENDERS &&
            !(curve_covers(finisher, step) && curve_dominates(finisher, curve, step)))
            return false;
    }
    return finishers->count >= CONTENDERS;
}

const struct prune_rule prune_auto = {
    .checkpoint_growth = 1.25,
    .needs_max_steps = true,
    .should_stop = should_stop,
};
