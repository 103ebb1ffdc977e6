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
void store_drop_reports(struct store *store, int64_t study, int64_t trial);
