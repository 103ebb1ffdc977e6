/* Reads learning curves at a few common steps, the rungs, as heights above the best curve there.
 * Heights are logarithmic, so the objective's scale and offset do not matter, nor do a few
 * diverged runs. */
#pragma once

#include "core/curve.h"

enum { MOST_RUNGS = 12, MOST_FINISHERS = 32, MOST_EXAMPLES = 72 };

/* The curves to learn from: at least one of a complete trial, and after those any that were cut
 * short. Their spec has `max_steps`. */
struct examples {
    const struct curve *curves[MOST_EXAMPLES];
    size_t finisher_count, count;
};

struct rung {
    double step, share; /* the latter of the full length */
    double floor, width;
    double turn; /* from 0, where ranks are much as at the end, to pi where they are reversed */
};

struct ladder {
    struct rung rungs[MOST_RUNGS]; /* the last is at the full length */
    size_t top;                    /* its index */
    size_t objective;
};

struct reading {
    size_t rung;
    double height;
};

struct ladder ladder_of(const struct examples *examples, size_t objective);

/* Writes a reading for each rung that a curve has passed, and returns how many. */
size_t ladder_read(const struct ladder *ladder, const struct curve *curve, bool is_finisher,
                   struct reading *readings);

double rung_height(const struct rung *rung, double loss);
double rung_loss(const struct rung *rung, double height);
