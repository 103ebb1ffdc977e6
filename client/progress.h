/* How far a study has come, from what the daemon says of it. */
#pragma once

#include "client/terminal.h"

struct progress {
    json_int_t finished; /* trials that count against the budget */
    json_int_t running, complete, failed;
    json_int_t budget; /* in trials, or 0 */
    double share;      /* of the budget that will run out first; NaN without one */
    double seconds, seconds_left;
    bool is_over;
};

struct progress progress_of(const json_t *study);

/* "42/100", or "42". */
void text_add_trial_count(struct text *text, const struct progress *progress);

/* "31 complete, 12 pruned, 2 running". */
void text_add_state_counts(struct text *text, const json_t *study);

/* "val_error 0.1093 (trial 41)"; nothing if there is no single best. */
void text_add_best(struct text *text, const json_t *study, bool exact);

/* "3m32s, about 4m10s left". */
void text_add_times(struct text *text, const json_t *study);

/* All of it in one line that fits the terminal, without a newline. */
void text_add_progress(struct text *text, const json_t *study, const struct terminal *terminal);
