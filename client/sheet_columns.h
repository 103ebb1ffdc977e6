/* Tells from its title what each column of a table of trials holds. */
#pragma once

#include "core/spec.h"
#include "core/table.h"

enum { NO_COLUMN = -1 };

struct sheet_columns {
    int *parameters; /* in the order of the space */
    char **metrics;  /* for each column, the metric in it or NULL */
    bool *is_goal;   /* for each column, whether that metric is an objective or a constraint */
    int state, seconds, step, error, other;
    size_t count;
};

/* Clear it even after a failure. */
bool sheet_columns_find(struct sheet_columns *columns, const struct spec *spec,
                        const struct table *table, struct error *error);
void sheet_columns_clear(struct sheet_columns *columns);
