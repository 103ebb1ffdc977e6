/* When a study may start trials, and when it is over: plain functions of its spec and progress. */
#pragma once

#include "core/spec.h"
#include "store/studies.h"

void budget_reset(struct progress *progress, const struct spec *spec);

/* Adds to the budget, or to what is used if that is more. */
void budget_extend(struct progress *progress, int64_t trials, double seconds);

int64_t budget_trials_finished(const struct progress *progress);
int64_t budget_trials_made(const struct progress *progress);

/* Since the last sign that trials can succeed, or the last resume or update. */
int64_t budget_failures_in_a_row(const struct progress *progress);

/* Whether it has tried enough in vain to stop, once the trials that still run have ended too. */
bool budget_gives_up(const struct spec *spec, const struct progress *progress);

/* Why no new trial may be made, or nullptr. Queued ones run all the same. */
const char *budget_spent(const struct spec *spec, const struct progress *progress);

/* Whether more trials were made than the budget allows. */
bool budget_is_overdrawn(const struct progress *progress);

/* Whether the target or the seconds are reached, which no count of trials could foresee. */
bool budget_is_cut_short(const struct spec *spec, const struct progress *progress);

/* Whether one more trial may run: a queued one, or else a new one. */
bool budget_admits(const struct spec *spec, const struct progress *progress, bool is_queued,
                   struct error *error);
