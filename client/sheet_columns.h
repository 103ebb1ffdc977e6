/* Tells from its title what each column of a table of trials holds. */
#pragma once

#include "core/spec.h"
#include "core/table.h"

enum { NO_COLUMN = -1 };

enum role { ROLE_NONE, ROLE_OBJECTIVE, ROLE_CONSTRAINT };

struct sheet_columns {
    int *parameters;                       /* in the order of the space */
    const struct parameter **parameter_in; /* for each column, or nullptr */
    char **metrics;                        /* for each column, the metric in it or nullptr */
    enum role *roles;                      /* for each column, what that metric is to the study */
    char **former; /* for each column, the parameter in it that the space has no more, or nullptr */
    bool *has_unit; /* for each column, whether its title was matched without its brackets */
    bool is_export; /* of hpsctl, so that its trials may be from before an update */
    int trial, state, seconds, step, error, other;
    int feasible; /* which only the rows() of the Python package have */
    size_t count;
};

/* Clear it even after a failure. */
bool sheet_columns_find(struct sheet_columns *columns, const struct spec *spec,
                        const struct table *table, struct error *error);
void sheet_columns_clear(struct sheet_columns *columns);
