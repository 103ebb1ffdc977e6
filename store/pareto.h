/* The complete, feasible trials that no other beats on all objectives. */
#pragma once

#include "core/goals.h"
#include "store/store.h"

/* The numbers of up to `limit`, best first by each objective in turn. The caller frees them. */
int64_t *store_pareto_set(struct store *store, int64_t study, const struct goals *goals,
                          size_t limit, size_t *count);
