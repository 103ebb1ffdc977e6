#include "core/spec.h"

#include "core/command.h"
#include "core/memory.h"
#include "core/suggest.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum {
    DEFAULT_TRIALS = 100,
    DEFAULT_RETRIES = 2,
    DEFAULT_SLURM_PARALLEL = 8,
    TRAINER_DEFAULT_EPOCHS = 10,
    LONGEST_NAME = 200,
    MOST_RESOURCES = 1 << 20,
    MOST_WARM_STARTS = 100,
};

const char *const sampler_names[] = {
    [SAMPLER_AUTO] = "auto",     [SAMPLER_TPE] = "tpe",       [SAMPLER_GP] = "gp",
    [SAMPLER_LINEAR] = "linear", [SAMPLER_RANDOM] = "random", [SAMPLER_SOBOL] = "sobol",
    [SAMPLER_GRID] = "grid",     [SAMPLER_MANUAL] = "manual",
};
const char *const pruner_names[] = {
    [PRUNER_AUTO] = "auto",
    [PRUNER_ASHA] = "asha",
    [PRUNER_MEDIAN] = "median",
    [PRUNER_NONE] = "none",
};
const char *const executor_names[] = {[EXECUTOR_LOCAL] = "local", [EXECUTOR_SLURM] = "slurm"};

bool spec_read_name(const struct fields *fields, const char *key, const char **name)
{
    if (!field_string(fields, key, name))
        return false;
    for (const char *at = *name; at && *at; at++)
        if (iscntrl((unsigned char)*at) || at - *name >= LONGEST_NAME)
            return field_fail(fields, key, "use at most %d bytes, and no control characters",
                              LONGEST_NAME);
    return true;
}

static bool parse_program(struct spec *spec, const struct fields *top)
{
    spec->trainer = field(top, "trainer");
    if (json_is_string(field(top, "command")))
        return field_fail(top, "command",
                          "expected a list of arguments, such as [\"python\", \"train.py\", "
                          "\"{args}\"]; for a shell line write [\"sh\", \"-c\", \"...\"]");
    if (!field_strings(top, "command", &spec->command) ||
        !field_string(top, "args_format", &spec->args_format))
        return false;
    if (spec->trainer && spec->command)
        return field_fail(top, "command", "give either \"trainer\" or \"command\", not both");
    return command_check(spec, top->error);
}

static bool parse_goals(struct spec *spec, const struct fields *top)
{
    json_t *given = field(top, "objective");
    if (!given && spec->command)
        return field_fail(top, "objective",
                          "say what to read from the command's output, such as "
                          "{\"metric\": \"loss\", \"goal\": \"minimize\"}");
    if (spec->command && json_is_object(given) && !json_object_get(given, "metric") &&
        !json_object_get(given, "pattern"))
        return fail(top->error, "objective.metric: name the metric that the command prints");
    spec->objective = given ? json_copy(given) : json_object();
    if (spec->trainer && json_is_object(spec->objective) && !json_object_get(given, "metric"))
        json_object_update_missing_new(
            spec->objective,
            json_pack("{ssssss}", "metric", "val_error", "goal", "minimize", "reduce", "best"));
    return goals_parse(&spec->goals, spec->objective, field(top, "constraints"), top->error);
}

static bool parse_search(struct spec *spec, const struct fields *top)
{
    int sampler = SAMPLER_AUTO, pruner = PRUNER_AUTO;
    if (spec->trainer && space_find(spec->space, "epochs") < 0) {
        const json_t *epochs = json_object_get(spec->trainer, "epochs");
        spec->max_steps = epochs ? json_number_value(epochs) : TRAINER_DEFAULT_EPOCHS;
    }
    if (!field_choice(top, "sampler", sampler_names, SAMPLER_KINDS, &sampler) ||
        !field_choice(top, "pruner", pruner_names, PRUNER_KINDS, &pruner) ||
        !field_positive(top, "max_steps", &spec->max_steps) ||
        !field_integer(top, "seed", 0, INT64_MAX, &spec->seed) ||
        !field_strings(top, "warm_start", &spec->warm_start))
        return false;
    spec->sampler = sampler;
    spec->pruner = pruner;
    if (json_array_size(spec->warm_start) > MOST_WARM_STARTS)
        return field_fail(top, "warm_start", "list at most %d studies", MOST_WARM_STARTS);
    for (size_t i = 0; sampler == SAMPLER_GRID && i < spec->space->count; i++)
        if (!spec->space->parameters[i].step)
            return fail(top->error, "parameters.%s: the grid sampler needs a \"step\" or a list",
                        spec->space->names[i]);
    return true;
}

static bool parse_budget(struct spec *spec, const struct fields *top)
{
    struct budget *budget = &spec->budget;
    struct fields fields = {field(top, "budget"), "budget", top->error};
    budget->target = NAN;
    if (fields.object && (!FIELDS_ONLY(&fields, "trials", "seconds", "target") ||
                          !field_integer(&fields, "trials", 1, LARGEST_INTEGER, &budget->trials) ||
                          !field_positive(&fields, "seconds", &budget->seconds) ||
                          !field_number(&fields, "target", &budget->target)))
        return false;
    if (!isnan(budget->target) && spec->goals.objective_count > 1)
        return field_fail(&fields, "target", "needs a single objective; use a constraint instead");
    if (spec_runs_trials(spec) && !budget->trials && !budget->seconds && isnan(budget->target))
        budget->trials = DEFAULT_TRIALS;
    return true;
}

/* "512M", "4G", "4 GiB": powers of 1024, as Slurm counts. */
static bool parse_memory(const struct fields *fields, int64_t *bytes)
{
    static const char units[] = "KMGT";
    const json_t *given = field(fields, "memory");
    if (!given)
        return true;
    double amount = json_number_or_nan(given);
    if (json_is_string(given)) {
        char *rest;
        amount = strtod(json_string_value(given), &rest);
        rest += strspn(rest, " ");
        const char *unit = *rest ? strchr(units, toupper((unsigned char)*rest)) : nullptr;
        bool known =
            unit && (!rest[1] || !strcasecmp(rest + 1, "B") || !strcasecmp(rest + 1, "iB"));
        amount = known ? ldexp(amount, 10 * (int)(unit - units + 1)) : NAN;
    }
    /* A small bare number was hardly meant as bytes. */
    if (!(amount >= 0x1p20 && amount <= 0x1p53))
        return field_fail(fields, "memory", "expected a size such as \"512M\" or \"4G\", got %s",
                          json_brief(given).text);
    *bytes = (int64_t)amount;
    return true;
}

static bool parse_resources(struct spec *spec, const struct fields *top)
{
    struct resources *resources = &spec->resources;
    struct fields fields = {field(top, "resources"), "resources", top->error};
    *resources = (struct resources){.cpus = 1, .gpus = -1};
    if (!fields.object)
        return true;
    if (!FIELDS_ONLY(&fields, "cpus", "gpus", "memory", "nodes", "tasks") ||
        !field_integer(&fields, "cpus", 1, MOST_RESOURCES, &resources->cpus) ||
        !field_integer(&fields, "gpus", 0, MOST_RESOURCES, &resources->gpus) ||
        !field_integer(&fields, "nodes", 1, MOST_RESOURCES, &resources->nodes) ||
        !field_integer(&fields, "tasks", 1, MOST_RESOURCES, &resources->tasks) ||
        !parse_memory(&fields, &resources->memory))
        return false;
    return resources->nodes <= 1 || spec->executor == EXECUTOR_SLURM ||
           field_fail(&fields, "nodes", "needs \"executor\": {\"type\": \"slurm\"}");
}

static bool parse_executor(struct spec *spec, const struct fields *top)
{
    int kind = EXECUTOR_LOCAL;
    struct fields fields = {field(top, "executor"), "executor", top->error};
    if (!json_is_object(fields.object)) {
        if (!field_choice(top, "executor", executor_names, EXECUTOR_KINDS, &kind))
            return false;
    } else if (!FIELDS_ONLY(&fields, "type", "options") || !field_required(&fields, "type") ||
               !field_choice(&fields, "type", executor_names, EXECUTOR_KINDS, &kind) ||
               !field_strings(&fields, "options", &spec->executor_options)) {
        return false;
    }
    spec->executor = kind;
    if (kind == EXECUTOR_LOCAL)
        return !json_array_size(spec->executor_options) ||
               field_fail(&fields, "options", "only the slurm executor takes options");
    spec->parallel = DEFAULT_SLURM_PARALLEL;
    return spec_runs_trials(spec) ||
           field_fail(&fields, nullptr, "slurm needs a \"command\" or a \"trainer\" to run");
}

static bool parse(struct spec *spec, const struct fields *top)
{
    return FIELDS_ONLY(top, "name", "parameters", "trainer", "command", "args_format", "objective",
                       "constraints", "sampler", "pruner", "max_steps", "budget", "parallel",
                       "resources", "timeout", "retries", "seed", "warm_start", "executor",
                       "$schema") &&
           spec_read_name(top, "name", &spec->name) && field_required(top, "parameters") &&
           (spec->space = space_parse(field(top, "parameters"), top->error)) &&
           parse_program(spec, top) && parse_goals(spec, top) && parse_search(spec, top) &&
           parse_budget(spec, top) && parse_executor(spec, top) && parse_resources(spec, top) &&
           field_integer(top, "parallel", 1, MOST_RESOURCES, &spec->parallel) &&
           field_positive(top, "timeout", &spec->timeout) &&
           field_integer(top, "retries", 0, MOST_RESOURCES, &spec->retries);
}

struct spec *spec_parse(json_t *source, struct error *error)
{
    struct spec *spec = NEW(struct spec, 1);
    spec->references = 1;
    spec->source = json_incref(source);
    spec->retries = DEFAULT_RETRIES;
    spec->seed = -1;
    if (parse(spec, &(struct fields){source, "", error}))
        return spec;
    spec_release(spec);
    return nullptr;
}

struct spec *spec_retain(struct spec *spec)
{
    spec->references++;
    return spec;
}

void spec_release(struct spec *spec)
{
    if (!spec || --spec->references)
        return;
    goals_clear(&spec->goals);
    space_destroy(spec->space);
    json_decref(spec->objective);
    json_decref(spec->source);
    free(spec->refusal);
    free(spec);
}

bool spec_may_replace(const struct spec *old, const struct spec *next, struct error *error)
{
    const char *changed = !json_same(old->command, next->command)             ? "command"
                          : !json_same(old->trainer, next->trainer)           ? "trainer"
                          : !goals_same_objectives(&old->goals, &next->goals) ? "objective"
                                                                              : nullptr;
    if (changed)
        return fail(
            error,
            "%s: an update cannot change it, since old and new results would not be "
            "comparable; submit under a new name, with this study in \"warm_start\", or delete "
            "this one first",
            changed);
    for (size_t i = 0; i < old->space->count; i++) {
        const char *name = old->space->names[i];
        if (space_find(next->space, name) < 0 && command_names(next, name) &&
            strcmp(name, "seed") != 0)
            return fail(
                error,
                "parameters.%s: the command still needs {%s}; to fix its value, give a list of one",
                name, name);
    }
    return true;
}
