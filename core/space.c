#include "core/space.h"

#include "core/hash.h"
#include "core/memory.h"
#include "core/suggest.h"

#include <math.h>
#include <string.h>

int space_find(const struct space *space, const char *name)
{
    return name_index(name, space->names, space->count);
}

bool space_overlaps(const struct space *space, const struct space *other)
{
    for (size_t i = 0; i < space->count; i++)
        if (space_find(other, space->names[i]) >= 0)
            return true;
    return false;
}

static bool holds(const struct condition *condition, const double *point)
{
    for (size_t i = 0; i < condition->count; i++)
        if (point[condition->parent] == condition->values[i])
            return true;
    return false;
}

bool space_is_active(const struct space *space, size_t index, const double *point)
{
    const struct parameter *parameter = &space->parameters[index];
    for (size_t i = 0; i < parameter->condition_count; i++)
        if (!holds(&parameter->conditions[i], point))
            return false;
    return true;
}

void space_from_unit(const struct space *space, const double *unit, double *point)
{
    for (size_t i = 0; i < space->count; i++)
        point[i] = space_is_active(space, i, point)
                       ? parameter_from_unit(&space->parameters[i], unit[i])
                       : NAN;
}

/* Whether `value` of `parent` suits every child that is `needed`. */
static bool suits_children(const struct space *space, const bool *needed, size_t parent,
                           double value, double *scratch)
{
    scratch[parent] = value;
    for (size_t child = parent + 1; child < space->count; child++) {
        const struct parameter *parameter = &space->parameters[child];
        for (size_t i = 0; needed[child] && i < parameter->condition_count; i++)
            if (parameter->conditions[i].parent == parent &&
                !holds(&parameter->conditions[i], scratch))
                return false;
    }
    return true;
}

void space_pin(const struct space *space, const double *pins, double *point)
{
    AUTO_FREE bool *needed = NEW(bool, space->count);
    AUTO_FREE double *scratch = NEW(double, space->count);
    for (size_t i = space->count; i--;) {
        const struct parameter *parameter = &space->parameters[i];
        if (!isnan(pins[i])) {
            needed[i] = true;
            point[i] = pins[i];
        }
        for (size_t c = 0; needed[i] && c < parameter->condition_count; c++) {
            const struct condition *condition = &parameter->conditions[c];
            size_t parent = condition->parent;
            needed[parent] = true;
            for (size_t v = 0; v < condition->count &&
                               !suits_children(space, needed, parent, point[parent], scratch);
                 v++)
                point[parent] = condition->values[v];
        }
    }
    for (size_t i = 0; i < space->count; i++) {
        const struct parameter *parameter = &space->parameters[i];
        if (!space_is_active(space, i, point))
            point[i] = NAN;
        else if (isnan(point[i]))
            point[i] =
                isnan(parameter->guess) ? parameter_from_unit(parameter, 0.5) : parameter->guess;
    }
}

uint64_t space_hash(const struct space *space, const double *point)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < space->count; i++) {
        double value = isnan(point[i]) ? INFINITY : point[i] + 0.0;
        uint64_t bits;
        memcpy(&bits, &value, sizeof bits);
        hash = hash_mix(hash, bits);
    }
    return hash;
}

json_t *space_to_json(const struct space *space, const double *point)
{
    json_t *params = json_object();
    for (size_t i = 0; i < space->count; i++)
        if (!isnan(point[i]))
            json_object_set_new(params, space->names[i],
                                parameter_to_json(&space->parameters[i], point[i]));
    return params;
}

/* Every given value must be active, and unless some may be left out, every active one given. */
static bool check_activity(const struct space *space, const double *given, bool whole,
                           struct error *error)
{
    AUTO_FREE double *point = xmemdup(given, space->count * sizeof *given);
    space_pin(space, given, point);
    for (size_t i = 0; i < space->count; i++) {
        if (!isnan(given[i]) && isnan(point[i]))
            return fail(error,
                        "params.%s: its \"when\" does not hold for these values; leave it out",
                        space->names[i]);
        if (whole && isnan(given[i]) && !isnan(point[i]))
            return fail(error, "params.%s: required, but missing", space->names[i]);
    }
    return true;
}

bool space_from_json(const struct space *space, json_t *params, bool whole, double *point,
                     struct error *error)
{
    if (!json_is_object(params))
        return fail(error, "params: expected an object, got %s", json_brief(params).text);
    for (size_t i = 0; i < space->count; i++)
        point[i] = NAN;
    const char *name;
    json_t *value;
    json_object_foreach (params, name, value) {
        int index = space_find(space, name);
        if (index < 0) {
            fail_unknown(error, "parameter", name, space->names, space->count);
            return fail_within(error, "params");
        }
        if (!parameter_from_json(&space->parameters[index], value, &point[index], error))
            return fail_within(error, "params.%s", name);
    }
    return check_activity(space, point, whole, error);
}

bool space_place(const struct space *space, const json_t *params, double *point)
{
    struct error ignored;
    bool exact = true;
    size_t active = 0;
    for (size_t i = 0; i < space->count; i++) {
        const json_t *value = json_object_get(params, space->names[i]);
        point[i] = NAN;
        if (!space_is_active(space, i, point))
            continue;
        active++;
        exact &= value && parameter_from_json(&space->parameters[i], value, &point[i], &ignored);
    }
    return exact && active == json_object_size(params);
}

void space_destroy(struct space *space)
{
    if (!space)
        return;
    for (size_t i = 0; i < space->count; i++)
        parameter_clear(&space->parameters[i]);
    free(space->parameters);
    free(space->names);
    free(space);
}
