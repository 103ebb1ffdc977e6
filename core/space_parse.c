/* Reads `parameters`: orders them so that parents come first, and ties children to them. */
#include "core/fields.h"
#include "core/memory.h"
#include "core/space.h"
#include "core/suggest.h"

#include <math.h>
#include <string.h>

enum { MOST_PARAMETERS = 1000, LONGEST_NAME = 200 };

/* A space with more points than this is never used up. It also bounds the work of counting. */
constexpr double most_countable = 1 << 20;

/* These have a meaning of their own inside braces. */
static const char *const reserved_names[] = {"args", "trial", "trial_dir"};

struct builder {
    struct space *space;
    json_t *source;
    json_t *started; /* the names whose reading has begun, to notice a circle */
    struct error *error;
};

static bool add_parameter(struct builder *builder, const char *name);

static bool fail_unknown_parent(const struct builder *builder, const char *child, const char *wrong)
{
    AUTO_FREE const char **names = NEW(const char *, json_object_size(builder->source));
    size_t count = 0;
    const char *name;
    json_t *entry;
    json_object_foreach (builder->source, name, entry)
        names[count++] = name;
    fail_unknown(builder->error, "parameter", wrong, names, count);
    return fail_within(builder->error, "parameters.%s.when", child);
}

static bool add_parents(struct builder *builder, const char *child, json_t *when)
{
    if (when && !json_is_object(when))
        return fail(builder->error,
                    "parameters.%s.when: expected an object such as {\"optimizer\": [\"sgd\"]}, "
                    "got %s",
                    child, json_brief(when).text);
    const char *parent;
    json_t *values;
    json_object_foreach (when, parent, values) {
        if (!json_object_get(builder->source, parent))
            return fail_unknown_parent(builder, child, parent);
        if (!add_parameter(builder, parent))
            return false;
    }
    return true;
}

static bool parse_condition(struct condition *condition, const struct parameter *parent,
                            json_t *values, struct error *error)
{
    AUTO_JSON json_t *list = json_is_array(values) ? json_incref(values) : json_pack("[O]", values);
    if (!parent->step)
        return fail(error, "a continuous parameter cannot be a condition; give it a \"step\"");
    condition->count = json_array_size(list);
    condition->values = NEW(double, condition->count);
    for (size_t i = 0; i < condition->count; i++)
        if (!parameter_from_json(parent, json_array_get(list, i), &condition->values[i], error))
            return false;
    return condition->count || fail(error, "list at least one value");
}

static bool parse_when(struct space *space, struct parameter *child, json_t *when,
                       struct error *error)
{
    child->conditions = NEW(struct condition, json_object_size(when));
    const char *name;
    json_t *values;
    json_object_foreach (when, name, values) {
        struct condition *condition = &child->conditions[child->condition_count++];
        condition->parent = space_find(space, name);
        space->parameters[condition->parent].is_parent = true;
        if (!parse_condition(condition, &space->parameters[condition->parent], values, error))
            return fail_within(error, "parameters.%s.when.%s", child->name, name);
    }
    return true;
}

/* Its conditions may clash with those of their parents, or with each other's. */
static bool can_exist(const struct space *space, size_t index)
{
    AUTO_FREE double *pins = NEW(double, 2 * space->count);
    double *point = pins + space->count;
    for (size_t i = 0; i < 2 * space->count; i++)
        pins[i] = NAN;
    pins[index] = space->parameters[index].low;
    space_pin(space, pins, point);
    return !isnan(point[index]);
}

static bool check_name(const char *name, struct error *error)
{
    bool plain = *name && strlen(name) <= LONGEST_NAME;
    for (const char *at = name; *at; at++)
        plain &= (unsigned char)*at >= ' ' && !strchr("{}=\x7f", *at);
    if (!plain) {
        AUTO_JSON json_t *shown = json_string(name);
        return fail(error,
                    "parameters: the name %s needs 1 to %d bytes, and no braces, = or control "
                    "characters",
                    json_brief(shown).text, LONGEST_NAME);
    }
    return name_index(name, reserved_names, COUNT(reserved_names)) < 0 ||
           fail(error, "parameters.%s: {%s} has a meaning of its own; pick another name", name,
                name);
}

static bool add_parameter(struct builder *builder, const char *name)
{
    struct space *space = builder->space;
    if (space_find(space, name) >= 0)
        return true;
    if (json_object_get(builder->started, name))
        return fail(builder->error, "parameters.%s.when: it depends on itself", name);
    json_object_set_new(builder->started, name, json_true());

    json_t *entry = json_object_get(builder->source, name);
    json_t *when = field(&(struct fields){.object = entry}, "when");
    if (!check_name(name, builder->error) || !add_parents(builder, name, when))
        return false;
    struct parameter *parameter = &space->parameters[space->count++];
    if (!parameter_parse(parameter, name, entry, builder->error))
        return false;
    space->names[space->count - 1] = parameter->name;
    if (!parse_when(space, parameter, when, builder->error))
        return false;
    return parameter->condition_count < 2 || can_exist(space, space->count - 1) ||
           fail(builder->error,
                "parameters.%s.when: it can never hold, since it needs parameters or values that "
                "never occur together",
                name);
}

/* The points that share the values before `from`, counted until they pass `limit`. */
static double count_points(const struct space *space, size_t from, double *point, double limit)
{
    double leaves = 1;
    for (size_t i = from; i < space->count && leaves <= limit; i++) {
        const struct parameter *parameter = &space->parameters[i];
        point[i] = NAN;
        if (!space_is_active(space, i, point))
            continue;
        if (!parameter->is_parent) {
            leaves *= parameter->levels;
            continue;
        }
        double branches = 0;
        for (int64_t level = 0; (double)level < parameter->levels && branches <= limit / leaves;
             level++) {
            point[i] = parameter_from_level(parameter, (double)level);
            branches += count_points(space, i + 1, point, limit / leaves - branches);
        }
        return leaves * branches;
    }
    return leaves;
}

struct space *space_parse(json_t *parameters, struct error *error)
{
    size_t count = json_object_size(parameters);
    if (!count || count > MOST_PARAMETERS) {
        fail(error, "parameters: expected an object with 1 to %d parameters by name, got %s",
             MOST_PARAMETERS, json_brief(parameters).text);
        return nullptr;
    }
    struct space *space = NEW(struct space, 1);
    space->parameters = NEW(struct parameter, count);
    space->names = NEW(const char *, count);

    AUTO_JSON json_t *started = json_object();
    struct builder builder = {space, parameters, started, error};
    const char *name;
    json_t *entry;
    json_object_foreach (parameters, name, entry) {
        if (!add_parameter(&builder, name)) {
            space_destroy(space);
            return nullptr;
        }
    }
    AUTO_FREE double *point = NEW(double, count);
    space->size = count_points(space, 0, point, most_countable);
    if (space->size > most_countable)
        space->size = INFINITY;
    return space;
}
