#include "core/goals.h"

#include "core/fields.h"
#include "core/memory.h"
#include "core/pattern.h"

#include <math.h>
#include <string.h>

enum { MOST_GOALS = 32, LONGEST_METRIC = 200 };

static const char unnamed_metric[] = "value";

static bool parse_metric(const struct fields *fields, char **metric)
{
    const char *name = unnamed_metric;
    if (!field_string(fields, "metric", &name))
        return false;
    *metric = xstrdup(name);
    return strlen(name) <= LONGEST_METRIC ||
           field_fail(fields, "metric", "longer than %d bytes", LONGEST_METRIC);
}

static bool parse_objective(struct objective *objective, const struct fields *fields)
{
    static const char *const goals[] = {"minimize", "maximize"}, *const reduces[] = {"last",
                                                                                     "best"};
    int goal = 0, reduce = 0;
    const char *pattern = nullptr;
    if (!json_is_object(fields->object))
        return field_fail(fields, nullptr,
                          "expected an object such as {\"metric\": \"loss\", \"goal\": "
                          "\"minimize\"}, got %s",
                          json_brief(fields->object).text);
    if (!FIELDS_ONLY(fields, "metric", "goal", "reduce", "pattern") ||
        !parse_metric(fields, &objective->metric) ||
        !field_choice(fields, "goal", goals, COUNT(goals), &goal) ||
        !field_choice(fields, "reduce", reduces, COUNT(reduces), &reduce) ||
        !field_string(fields, "pattern", &pattern))
        return false;
    if (field(fields, "metric") && !field(fields, "goal"))
        return field_fail(fields, "goal", "say whether to \"minimize\" or \"maximize\" %s",
                          objective->metric);
    objective->maximize = goal;
    objective->take_best = reduce;
    objective->pattern = xstrdup(pattern);
    if (!pattern)
        return true;
    struct pattern *compiled = pattern_compile(pattern, fields->error);
    bool valid = compiled;
    pattern_destroy(compiled);
    return valid || fail_within(fields->error, "%s.pattern", fields->path);
}

static bool parse_objectives(struct goals *goals, json_t *source, struct error *error)
{
    bool several = json_is_array(source);
    size_t count = several ? json_array_size(source) : 1;
    if (!count || count > MOST_GOALS)
        return fail(error, "objective: expected 1 to %d objectives, got %zu", MOST_GOALS, count);
    goals->objectives = NEW(struct objective, count);
    for (size_t i = 0; i < count; i++) {
        AUTO_FREE char *path = several ? xasprintf("objective[%zu]", i) : xstrdup("objective");
        struct fields fields = {several ? json_array_get(source, i) : source, path, error};
        struct objective *objective = &goals->objectives[goals->objective_count++];
        if (!parse_objective(objective, &fields))
            return false;
        for (size_t earlier = 0; earlier < i; earlier++)
            if (strcmp(goals->objectives[earlier].metric, objective->metric) == 0)
                return field_fail(&fields, "metric", "%s is an objective already; name another",
                                  objective->metric);
    }
    return true;
}

static bool parse_constraint(struct constraint *constraint, const struct fields *fields)
{
    *constraint = (struct constraint){.min = -INFINITY, .max = INFINITY};
    if (!FIELDS_ONLY(fields, "metric", "min", "max") || !field_required(fields, "metric") ||
        !parse_metric(fields, &constraint->metric) ||
        !field_number(fields, "min", &constraint->min) ||
        !field_number(fields, "max", &constraint->max))
        return false;
    if (!field(fields, "min") && !field(fields, "max"))
        return field_fail(fields, nullptr, "give \"min\", \"max\" or both");
    return constraint->min <= constraint->max ||
           field_fail(fields, "max", "must be at least min (%g), got %g", constraint->min,
                      constraint->max);
}

static bool check_compatible(const struct constraint *constraints, size_t last,
                             const struct fields *fields)
{
    const struct constraint *own = &constraints[last];
    for (size_t i = 0; i < last; i++)
        if (strcmp(constraints[i].metric, own->metric) == 0 &&
            (constraints[i].min > own->max || constraints[i].max < own->min))
            return field_fail(fields, nullptr, "no %s meets both it and constraints[%zu]",
                              own->metric, i);
    return true;
}

bool goals_parse(struct goals *goals, json_t *objective, json_t *constraints, struct error *error)
{
    *goals = (struct goals){};
    if (!parse_objectives(goals, objective, error))
        return false;
    size_t count = json_array_size(constraints);
    if (constraints && (!json_is_array(constraints) || count > MOST_GOALS))
        return fail(error,
                    "constraints: expected a list of at most %d, such as "
                    "[{\"metric\": \"weights\", \"max\": 100000}]",
                    MOST_GOALS);
    goals->constraints = NEW(struct constraint, count);
    for (size_t i = 0; i < count; i++) {
        AUTO_FREE char *path = xasprintf("constraints[%zu]", i);
        struct fields fields = {json_array_get(constraints, i), path, error};
        if (!parse_constraint(&goals->constraints[goals->constraint_count++], &fields) ||
            !check_compatible(goals->constraints, i, &fields))
            return false;
    }
    return true;
}

void goals_clear(struct goals *goals)
{
    for (size_t i = 0; i < goals->objective_count; i++) {
        free(goals->objectives[i].metric);
        free(goals->objectives[i].pattern);
    }
    for (size_t i = 0; i < goals->constraint_count; i++)
        free(goals->constraints[i].metric);
    free(goals->objectives);
    free(goals->constraints);
}

static bool same_objective(const struct objective *a, const struct objective *b)
{
    bool same_pattern =
        a->pattern && b->pattern ? strcmp(a->pattern, b->pattern) == 0 : a->pattern == b->pattern;
    return same_pattern && strcmp(a->metric, b->metric) == 0 && a->maximize == b->maximize &&
           a->take_best == b->take_best;
}

bool goals_same_objectives(const struct goals *a, const struct goals *b)
{
    bool same = a->objective_count == b->objective_count;
    for (size_t i = 0; same && i < a->objective_count; i++)
        same = same_objective(&a->objectives[i], &b->objectives[i]);
    return same;
}

bool goals_transfer(const struct goals *goals, const struct goals *earlier, struct goals *rating)
{
    size_t shared = 0;
    for (size_t i = 0; i < goals->objective_count; i++)
        for (size_t k = 0; k < earlier->objective_count; k++)
            shared += strcmp(goals->objectives[i].metric, earlier->objectives[k].metric) == 0 &&
                      strcmp(goals->objectives[i].metric, unnamed_metric) != 0;
    *rating = *earlier;
    if (shared == goals->objective_count) {
        rating->objectives = goals->objectives;
        rating->objective_count = shared;
    }
    return rating->objective_count == goals->objective_count;
}

double goals_loss(const struct goals *goals, size_t objective, const json_t *metrics)
{
    const json_t *value = json_object_get(metrics, goals->objectives[objective].metric);
    return goals_flip(goals, objective, json_number_or_nan(value));
}

double *goals_losses(const struct goals *goals, const json_t *metrics)
{
    double *losses = NEW(double, goals->objective_count);
    for (size_t i = 0; i < goals->objective_count; i++)
        losses[i] = goals_loss(goals, i, metrics);
    return losses;
}

double goals_excess(const struct goals *goals, size_t constraint, const json_t *metrics)
{
    const struct constraint *bounds = &goals->constraints[constraint];
    double value = json_number_or_nan(json_object_get(metrics, bounds->metric));
    return fmax(bounds->min - value, value - bounds->max);
}

bool goals_feasible(const struct goals *goals, const json_t *metrics)
{
    for (size_t i = 0; i < goals->constraint_count; i++)
        if (!(goals_excess(goals, i, metrics) <= 0))
            return false;
    return true;
}

const char *goals_missing(const struct goals *goals, const json_t *metrics, bool finite)
{
    for (size_t i = 0; i < goals_count(goals); i++) {
        const char *metric = goals_metric(goals, i);
        const json_t *value = json_object_get(metrics, metric);
        if (!value || (finite && !json_is_number(value)))
            return metric;
    }
    return nullptr;
}

json_t *goals_value(const struct goals *goals, const json_t *metrics)
{
    AUTO_JSON json_t *values = json_array();
    for (size_t i = 0; i < goals->objective_count; i++) {
        json_t *value = json_object_get(metrics, goals->objectives[i].metric);
        json_array_append(values, value ? value : json_null());
    }
    if (goals->objective_count == 1)
        return json_incref(json_array_get(values, 0));
    return metrics ? json_incref(values) : json_null();
}
