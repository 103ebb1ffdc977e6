/* What a sampler learns from a history's curves, once some have been cut short. */
#pragma once

#include "core/history.h"
#include "core/model/outlook.h"

struct prospects {
    struct outlook *outlook; /* nullptr without a finisher and a lately pruned curve */
    double pruned_share;     /* of its examples; 0 without one */
    /* The best finisher's loss, and where its curve ended: a result may be told apart from it. */
    double best, best_end;
    double traits[TRAITS];
    size_t length, fitted_length;
};

/* Goes by the first `length` observations alone, whatever it went by before. */
void prospects_update(struct prospects *prospects, const struct history *history, size_t length);
void prospects_clear(struct prospects *prospects);

/* Whether a trial was pruned, and got far enough for a forecast. */
bool prospects_cover(const struct prospects *prospects, const struct observation *trial);

/* Where such a trial was heading, but worse than the best finisher. */
double prospects_loss(const struct prospects *prospects, const struct observation *trial);

/* The logarithm of what a point promises. There must be an outlook. */
double prospects_log_promise(const struct prospects *prospects, const double *unit);
