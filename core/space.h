/* A search space. A point in it is an array of one value for each parameter (see parameter.h). */
#pragma once

#include "core/parameter.h"

#include <stdint.h>

struct space {
    struct parameter *parameters; /* in the user's order, but parents before their children */
    size_t count;
    const char **names;
    double size; /* distinct points; infinite if continuous, or too many ever to use up */
};

struct space *space_parse(json_t *parameters, struct error *error);
void space_destroy(struct space *space);

/* The index of a parameter, or -1. */
int space_find(const struct space *space, const char *name);

/* Whether they have a parameter of the same name. */
bool space_overlaps(const struct space *space, const struct space *other);

/* Whether a parameter exists, given the values before it in the point. */
bool space_is_active(const struct space *space, size_t index, const double *point);

/* The point at these unit coordinates; those of inactive parameters are not read. */
void space_from_unit(const struct space *space, const double *unit, double *point);

/* Overrides a point with the values of `pins` that are not NaN, and turns parents so that those
 * are active. A parameter that this brings into being gets its default, or else its centre. */
void space_pin(const struct space *space, const double *pins, double *point);

uint64_t space_hash(const struct space *space, const double *point);

/* The active parameters by name. */
json_t *space_to_json(const struct space *space, const double *point);

/* Reads values that a user gave. Unless `whole`, some may be left out, and are NaN. */
bool space_from_json(const struct space *space, json_t *params, bool whole, double *point,
                     struct error *error);

/* Places a trial of another space, or of an earlier form of this one, as well as it can: values
 * may lie beyond their range or between levels, and unknown ones are NaN. Returns whether the
 * point is exactly one of this space's. */
bool space_place(const struct space *space, const json_t *params, double *point);
