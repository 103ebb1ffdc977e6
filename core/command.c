#include "core/command.h"

#include "core/file.h"
#include "core/memory.h"
#include "core/suggest.h"

#include <inttypes.h>
#include <string.h>

static const char *const trial_names[] = {"trial", "seed", "trial_dir"};

static const char *const thread_counts[] = {
    "OMP_NUM_THREADS",     "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS",
    "NUMEXPR_NUM_THREADS", "RAYON_NUM_THREADS",    "TF_NUM_INTRAOP_THREADS",
};

/* A word in braces. */
struct placeholder {
    const char *start, *end;
    char name[256];
};

static bool next_placeholder(const char *text, struct placeholder *found)
{
    for (const char *open = strchr(text, '{'); open; open = strchr(open + 1, '{')) {
        size_t length = strcspn(open + 1, "{}");
        if (open[1 + length] == '}' && length && length < sizeof found->name) {
            *found = (struct placeholder){.start = open, .end = open + length + 2};
            memcpy(found->name, open + 1, length);
            return true;
        }
    }
    return false;
}

static void add_value(struct text *text, const json_t *value)
{
    if (json_is_string(value))
        text_add_string(text, json_string_value(value));
    else
        text_add_json(text, value);
}

/* Adds `template` with the members of `values` put in for their names. Returns false if it names a
 * parameter of `space` that has no value. */
static bool substitute(struct text *text, const char *template, const json_t *values,
                       const struct space *space)
{
    struct placeholder found;
    for (; next_placeholder(template, &found); template = found.end) {
        const json_t *value = json_object_get(values, found.name);
        if (!value && space && space_find(space, found.name) >= 0)
            return false;
        text_add(text, template, (value ? found.start : found.end) - template);
        if (value)
            add_value(text, value);
    }
    text_add_string(text, template);
    return true;
}

static void add_filled(json_t *arguments, const char *template, const json_t *values,
                       const struct space *space)
{
    AUTO_TEXT struct text text = {};
    if (substitute(&text, template, values, space))
        json_array_append_new(arguments, json_lossy(text.bytes));
}

/* --name=value, or for a flag --name or nothing. */
static void add_option(json_t *arguments, const char *name, json_t *value, bool is_flag)
{
    AUTO_JSON json_t *pair = json_pack("{sssO}", "name", name, "value", value);
    if (!is_flag || json_is_true(value))
        add_filled(arguments, is_flag ? "--{name}" : "--{name}={value}", pair, nullptr);
}

/* Each word of `args_format` is an argument, so that "--{name} {value}" makes two. */
static void add_formatted(json_t *arguments, const char *format, const char *name, json_t *value)
{
    AUTO_JSON json_t *pair = json_pack("{sssO}", "name", name, "value", value);
    AUTO_FREE char *words = xstrdup(format);
    char *rest;
    for (char *word = strtok_r(words, " ", &rest); word; word = strtok_r(nullptr, " ", &rest))
        add_filled(arguments, word, pair, nullptr);
}

static void add_all_parameters(json_t *arguments, const struct spec *spec, json_t *params)
{
    const char *name;
    json_t *value;
    json_object_foreach (params, name, value) {
        int index = space_find(spec->space, name);
        if (spec->args_format)
            add_formatted(arguments, spec->args_format, name, value);
        else
            add_option(arguments, name, value,
                       index >= 0 && spec->space->parameters[index].type == PARAMETER_BOOL);
    }
}

static json_t *build_command(const struct spec *spec, const struct invocation *invocation)
{
    AUTO_JSON json_t *values =
        json_pack("{sIsIso}", "trial", (json_int_t)invocation->trial, "seed",
                  (json_int_t)invocation->seed, "trial_dir", json_lossy(invocation->trial_dir));
    if (space_find(spec->space, "seed") >= 0)
        json_object_del(values, "seed");
    json_object_update(values, invocation->params);

    json_t *arguments = json_array();
    for (size_t i = 0; i < json_array_size(spec->command); i++) {
        const char *template = json_string_value(json_array_get(spec->command, i));
        if (strcmp(template, "{args}") == 0)
            add_all_parameters(arguments, spec, invocation->params);
        else
            add_filled(arguments, template, values, spec->space);
    }
    return arguments;
}

static json_t *joined_by_commas(const json_t *list)
{
    AUTO_TEXT struct text text = {};
    text_add_string(&text, "");
    for (size_t i = 0; i < json_array_size(list); i++) {
        text_add_string(&text, i ? "," : "");
        add_value(&text, json_array_get(list, i));
    }
    return json_string(text.bytes);
}

bool command_distributes(const json_t *options)
{
    const char *strategy = json_string_value(json_object_get(options, "distribute"));
    return strategy && strcmp(strategy, "none") != 0;
}

static json_t *build_trainer(const struct spec *spec, const struct invocation *invocation)
{
    AUTO_FREE char *program = sibling_program("hpstrain");
    AUTO_FREE char *model = xasprintf("%s/model.hpm", invocation->trial_dir);
    AUTO_JSON json_t *options = json_copy(spec->trainer);
    json_object_update(options, invocation->params);
    json_object_update_missing_new(
        options, json_pack("{sIsIso}", "seed", (json_int_t)invocation->seed, "threads",
                           (json_int_t)spec->resources.cpus, "save", json_lossy(model)));

    json_t *arguments = json_array();
    if (command_distributes(options)) {
        bool slurm = spec->executor == EXECUTOR_SLURM;
        json_array_append_new(arguments, json_string(slurm ? "srun" : "mpirun"));
        json_array_append_new(arguments, json_string("-n"));
        json_array_append_new(arguments, json_sprintf("%d", (int)spec->resources.tasks));
    }
    json_array_append_new(arguments, json_lossy(program));
    const char *name;
    json_t *value;
    json_object_foreach (options, name, value) {
        AUTO_FREE char *option = xstrdup(name);
        for (char *at = option; (at = strchr(at, '_'));)
            *at = '-';
        AUTO_JSON json_t *plain =
            json_is_array(value) ? joined_by_commas(value) : json_incref(value);
        if (!json_is_null(value))
            add_option(arguments, option, plain, json_is_boolean(value));
    }
    return arguments;
}

json_t *command_build(const struct spec *spec, const struct invocation *invocation)
{
    return spec->trainer ? build_trainer(spec, invocation) : build_command(spec, invocation);
}

json_t *command_trainer_options(const struct spec *spec, json_t *params)
{
    json_t *options = build_trainer(spec, &(struct invocation){.params = params, .trial_dir = "."});
    while (strncmp(json_string_value(json_array_get(options, 0)), "--", 2) != 0)
        json_array_remove(options, 0);
    return options;
}

bool command_names(const struct spec *spec, const char *name)
{
    AUTO_FREE char *placeholder = xasprintf("{%s}", name);
    for (size_t i = 0; i < json_array_size(spec->command); i++)
        if (strstr(json_string_value(json_array_get(spec->command, i)), placeholder))
            return true;
    return false;
}

static json_t *decimal(int64_t number)
{
    return json_sprintf("%" PRId64, number);
}

json_t *command_variables(const struct spec *spec, const char *study,
                          const struct invocation *invocation)
{
    AUTO_FREE char *params = json_text(invocation->params);
    json_t *variables = json_pack("{ss so so so so ss}",                              //
                                  "HPS_PARAMS", params,                               //
                                  "HPS_STUDY", json_lossy(study),                     //
                                  "HPS_TRIAL", decimal(invocation->trial),            //
                                  "HPS_TRIAL_DIR", json_lossy(invocation->trial_dir), //
                                  "HPS_SEED", decimal(invocation->seed),              //
                                  "PYTHONUNBUFFERED", "1");
    /* srun does not take this from its job. */
    if (spec->executor == EXECUTOR_SLURM)
        json_object_set_new(variables, "SRUN_CPUS_PER_TASK", decimal(spec->resources.cpus));
    /* mpirun would pin all parallel trials to the same cores, and count cores its own way. */
    if (spec->resources.tasks > 1 && spec->executor == EXECUTOR_LOCAL)
        json_object_update_new(variables,
                               json_pack("{ssss}", "OMPI_MCA_hwloc_base_binding_policy", "none",
                                         "OMPI_MCA_rmaps_base_oversubscribe", "1"));
    for (size_t i = 0; i < COUNT(thread_counts); i++)
        json_object_set_new(variables, thread_counts[i], decimal(spec->resources.cpus));
    return variables;
}

static bool check_placeholders(const struct space *space, const char *argument, struct error *error)
{
    struct placeholder found;
    for (const char *rest = argument; next_placeholder(rest, &found); rest = found.end) {
        if (strcmp(found.name, "args") == 0 && strcmp(argument, "{args}") != 0)
            return fail(error, "{args} must be an argument of its own; with a shell, write "
                               "[\"sh\", \"-c\", \"... \\\"$@\\\"\", \"sh\", \"{args}\"]");
        bool shell_variable = found.start > argument && found.start[-1] == '$';
        if (shell_variable || space_find(space, found.name) >= 0 ||
            name_index(found.name, trial_names, COUNT(trial_names)) >= 0 ||
            strcmp(found.name, "args") == 0 || strpbrk(found.name, " \"'$:;,()[]*+"))
            continue;
        const char *meant = nearest_name(found.name, space->names, space->count);
        if (meant || (meant = nearest_name(found.name, trial_names, COUNT(trial_names))))
            return fail(error, "{%s} names no parameter; did you mean {%s}?", found.name, meant);
    }
    return true;
}

static bool check_trainer(const struct spec *spec, struct error *error)
{
    if (!json_is_object(spec->trainer))
        return fail(error,
                    "trainer: expected an object such as {\"data\": \"fashion-mnist\"}, got %s",
                    json_brief(spec->trainer).text);
    for (size_t i = 0; i < spec->space->count; i++)
        if (json_object_get(spec->trainer, spec->space->names[i]))
            return fail(error, "trainer.%s: it is a parameter too; keep one of the two",
                        spec->space->names[i]);
    return true;
}

bool command_check(const struct spec *spec, struct error *error)
{
    if (spec->args_format && !strstr(spec->args_format, "{value}"))
        return fail(error, "args_format: needs {value}, as in \"{name}={value}\"");
    if (spec->trainer)
        return check_trainer(spec, error);
    if (spec->command && !json_string_length(json_array_get(spec->command, 0)))
        return fail(error, "command: name a program to run");
    for (size_t i = 0; i < json_array_size(spec->command); i++)
        if (!check_placeholders(spec->space, json_string_value(json_array_get(spec->command, i)),
                                error))
            return fail_within(error, "command[%zu]", i);
    return true;
}
