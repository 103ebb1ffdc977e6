/* The columns in which trials are listed, for people and as CSV. A parameter or a metric is headed
 * by its own name or, where that is taken, by "params.NAME" or "metrics.NAME". */
#pragma once

#include "client/listing.h"
#include "core/spec.h"

/* What columns_choose may want of a trial, for pages_query. */
#define COLUMN_FIELDS "state params metrics feasible step error seconds"

struct trial_column {
    char *title, *key;
    const char *group; /* "params" or "metrics"; nullptr for a member of the trial itself */
};

struct columns {
    struct trial_column *items;
    size_t count, capacity;
};

enum detail {
    DETAIL_RUNNING, /* number, seconds, step, goals and parameters */
    DETAIL_RANKING, /* number, goals, parameters and seconds */
    DETAIL_USUAL,   /* and the state and the error */
    DETAIL_ALL,     /* and the step and all other metrics */
};

/* `trials` may have parameters of an earlier form of the space, and metrics besides the goals. */
struct columns columns_choose(const struct spec *spec, const json_t *trials, enum detail detail);
void columns_clear(struct columns *columns);

/* nullptr where the trial has nothing to show. */
const json_t *column_value(const struct trial_column *column, const json_t *trial);

/* The parameters and metrics of a trial that no column shows, by group; nullptr if there are none.
 */
json_t *columns_leftovers(const struct columns *columns, const json_t *trial);

struct listing *columns_listing(const struct columns *columns, struct terminal terminal);
void columns_list(const struct columns *columns, const json_t *trials, struct listing *listing);

/* All the steps, for trials that are at hand together. */
struct listing *trials_listing(const struct spec *spec, const json_t *trials, enum detail detail,
                               struct terminal terminal);
