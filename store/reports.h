/* The reports along a trial's way: its learning curve. */
#pragma once

#include "core/report.h"
#include "store/store.h"

#include <stdint.h>

/* Returns how many reports the trial now has. */
int64_t store_add_report(struct store *store, int64_t study, int64_t trial,
                         const struct report *report);
void store_each_report(struct store *store, int64_t study, int64_t trial,
                       void (*visit)(void *context, const struct report *report), void *context);

/* The furthest step that the trial reported, or NaN. Its own `step` may be that of its best value.
 */
double store_furthest_step(struct store *store, int64_t study, int64_t trial);

void store_drop_reports(struct store *store, int64_t study, int64_t trial);
