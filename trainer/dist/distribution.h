/* What hpstrain itself knows of --distribute. MPI takes a good part of a second to load and start,
 * and most users lack it, so it is linked only into hpstrain-mpi, which hpstrain then becomes. */
#pragma once

#include "core/error.h"

#include <stddef.h>

enum strategy { STRATEGY_NONE, STRATEGY_MODEL, STRATEGY_DOWNPOUR, STRATEGY_SANDBLASTER };

struct distribution_settings {
    enum strategy strategy;
    size_t servers; /* 0 for half of the ranks */
    size_t push_every, fetch_every;
    double warm_start; /* in epochs */
    double patience;   /* in seconds */
};

struct options;

/* Fills in defaults, the optimizer among them, and refuses what the strategy cannot do. */
bool distribution_settle(struct options *options, struct error *error);

/* Replaces this process with hpstrain-mpi. Returns only if that fails. */
bool distribution_launch(const char *const *arguments, size_t count, struct error *error);
