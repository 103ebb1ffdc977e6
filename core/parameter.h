/* One axis of a search space. A value is a double: the number itself for `float` and `int`, the
 * index in `values` for the listed types, and NaN where the parameter is inactive. */
#pragma once

#include "core/json.h"

enum parameter_type {
    PARAMETER_FLOAT,
    PARAMETER_INT,
    PARAMETER_ORDINAL,
    PARAMETER_CATEGORICAL,
    PARAMETER_BOOL,
};

/* Holds where the parent has one of these values. */
struct condition {
    size_t parent;
    double *values;
    size_t count;
};

struct parameter {
    char *name;
    enum parameter_type type;
    double low, high;     /* inclusive, and both valid values; indices for the listed types */
    double step;          /* 0 for a continuous parameter, 1 for the listed types */
    double levels;        /* how many values it has; infinite for a continuous parameter */
    double decimal_scale; /* the power of ten that makes every value whole, or 0 */
    bool log;
    json_t *values; /* of the listed types; else nullptr */
    double guess;   /* the user's `default`, or NaN */
    bool is_parent;
    struct condition *conditions; /* all must hold */
    size_t condition_count;
};

/* Reads all but `when`, which needs the rest of the space. Clear it even after a failure. */
bool parameter_parse(struct parameter *parameter, const char *name, json_t *source,
                     struct error *error);
void parameter_clear(struct parameter *parameter);

static inline bool parameter_is_ordered(const struct parameter *parameter)
{
    return parameter->type != PARAMETER_CATEGORICAL && parameter->type != PARAMETER_BOOL;
}

/* For a parameter with a step: its values are numbered from 0. */
double parameter_from_level(const struct parameter *parameter, double level);
double parameter_to_level(const struct parameter *parameter, double value);

/* The unit scale is uniform in the value or its logarithm, and gives each level a cell of its own.
 * Any number maps to a valid value. A value outside the range maps outside [0, 1]. */
double parameter_from_unit(const struct parameter *parameter, double unit);
double parameter_to_unit(const struct parameter *parameter, double value);

json_t *parameter_to_json(const struct parameter *parameter, double value);

/* Fails if the JSON is none of the parameter's values. `*value` is then still its place on the
 * parameter's axis, for a number beyond the range or between levels, and otherwise NaN. */
bool parameter_from_json(const struct parameter *parameter, const json_t *json, double *value,
                         struct error *error);
