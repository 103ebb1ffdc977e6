/* trial.add: results that were obtained elsewhere. */
#include "core/memory.h"
#include "daemon/api/methods.h"
#include "daemon/api/telling.h"
#include "daemon/study/budget.h"

#include <inttypes.h>
#include <math.h>

/* Which points trial.add takes besides those of the space. */
struct leeway {
    bool outside, as_is;
};

/* Whether every active parameter has a place on its axis, if perhaps beyond the range. */
static bool lies_on_the_axes(const struct space *space, const json_t *params, double *point)
{
    size_t active = 0;
    space_place(space, params, point);
    for (size_t i = 0; i < space->count; i++) {
        if (space_is_active(space, i, point) && isnan(point[i]))
            return false;
        active += !isnan(point[i]);
    }
    return active == json_object_size(params);
}

static json_t *read_params(const struct space *space, const struct fields *fields,
                           struct leeway leeway)
{
    AUTO_FREE double *point = NEW(double, space->count);
    json_t *params = field(fields, "params");
    if (space_from_json(space, params, true, point, fields->error))
        return space_to_json(space, point);
    if (leeway.as_is ? json_is_object(params)
                     : leeway.outside && lies_on_the_axes(space, params, point))
        return json_incref(params);
    fail(fields->error, "%s.%s", fields->path, fields->error->message);
    return nullptr;
}

static bool add_trial(struct change *change, const struct fields *fields, struct leeway leeway)
{
    struct telling telling;
    if (!FIELDS_ONLY(fields, "params", "value", "metrics", "error", "seconds", "step", "pruned") ||
        !telling_read(fields, &change->spec->goals, &telling))
        return false;
    AUTO_JSON json_t *metrics = telling.metrics;
    telling.may_lack_constraints = leeway.as_is;
    json_t *params = read_params(change->spec->space, fields, leeway);
    return params && telling_conclude(change, change_new_trial(change, params), &telling, fields);
}

bool api_trial_add(struct change *change, const struct fields *params)
{
    const json_t *trials = field(params, "trials");
    if (!json_is_array(trials))
        return field_fail(params, "trials", "expected a list of {\"params\", \"value\"}");
    struct leeway leeway = {};
    if (!field_bool(params, "outside", &leeway.outside) ||
        !field_bool(params, "as_is", &leeway.as_is))
        return false;
    int64_t failures = budget_failures_in_a_row(&change->progress);
    for (size_t i = 0; i < json_array_size(trials); i++) {
        AUTO_FREE char *path = xasprintf("trials[%zu]", i);
        if (!add_trial(change, &(struct fields){json_array_get(trials, i), path, params->error},
                       leeway))
            return false;
    }
    /* What failed elsewhere does not show that trials cannot run here. */
    change->progress.forgiven = change->progress.counts[TRIAL_FAILED] - failures;
    change_count_points(change);
    change->result = xasprintf("{\"added\":%zu,\"first\":%" PRId64 "}", json_array_size(trials),
                               change->first_new_trial);
    return true;
}
