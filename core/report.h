/* A trial's metrics at one step, and the choice among its steps that `reduce` asks for. */
#pragma once

#include "core/goals.h"

struct report {
    double step;
    json_t *metrics; /* nullptr in an empty report */
    char *line;      /* that the value was read from, or nullptr */
};

void report_clear(struct report *report);

/* Whether a trial's `count`th report, at `step` after one at `previous` (or NaN), fits `max_steps`
 * (or 0). If not, the error says what the trial did, as the predicate of a sentence. */
bool report_step_is_sound(double step, double previous, int64_t count, double max_steps,
                          struct error *error);

/* Starts as {0}, but for `goals`. */
struct reduction {
    const struct goals *goals;
    struct report latest; /* every metric as it was last reported */
    struct report best;
};

void reduction_add(struct reduction *reduction, const struct report *report);

/* The report that stands for the whole trial: the best by the first objective that asks for its
 * best, else the last. A metric that is missing at that step keeps its nearest earlier value, or
 * else takes its final one. The caller clears it; the reduction is left empty. */
struct report reduction_finish(struct reduction *reduction);
