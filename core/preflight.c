#include "core/preflight.h"

#include "core/command.h"
#include "core/file.h"
#include "core/hash.h"
#include "core/memory.h"
#include "core/process.h"

#include <string.h>
#include <sys/stat.h>

/* Enough to meet any few ends and choices together, which is where options clash. */
enum { CORNERS = 256 };

/* The check reads the data set, which may be large. */
constexpr double trainer_seconds = 1800;

/* A point at random ends of the ranges. Listed values take turns from the first corner on. */
static void pick_corner(const struct space *space, uint64_t corner, double *point)
{
    AUTO_FREE double *unit = NEW(double, space->count);
    for (size_t i = 0; i < space->count; i++) {
        const struct parameter *parameter = &space->parameters[i];
        double chance = hash_to_unit(hash_mix(corner, i));
        if (parameter->values && (double)corner < parameter->levels)
            unit[i] = parameter_to_unit(parameter, (double)corner);
        else
            unit[i] = parameter->values || parameter->is_parent ? chance : chance < 0.5;
    }
    space_from_unit(space, unit, point);
}

static char *trainer_option_lines(const struct spec *spec)
{
    struct text lines = {};
    AUTO_FREE double *point = NEW(double, spec->space->count);
    for (uint64_t corner = 0; corner < CORNERS; corner++) {
        pick_corner(spec->space, corner, point);
        AUTO_JSON json_t *params = space_to_json(spec->space, point);
        AUTO_JSON json_t *arguments = command_trainer_options(spec, params);
        text_add_json(&lines, arguments);
        text_add_string(&lines, "\n");
    }
    return text_take(&lines);
}

static bool fail_within_goal(const struct spec *spec, size_t index, struct error *error)
{
    size_t objectives = spec->goals.objective_count;
    if (index >= objectives)
        return fail_within(error, "constraints[%zu].metric", index - objectives);
    return json_is_array(spec->objective) ? fail_within(error, "objective[%zu].metric", index)
                                          : fail_within(error, "objective.metric");
}

static bool fail_within_option(const struct spec *spec, char *name, struct error *error)
{
    for (char *at = name; space_find(spec->space, name) < 0 && (at = strchr(at, '-'));)
        *at = '_';
    return fail_within(error, "%s.%s", space_find(spec->space, name) < 0 ? "trainer" : "parameters",
                       name);
}

/* Turns "hpstrain: --learning-rate: why" into "parameters.learning_rate: why", and the same for a
 * metric. */
static bool fail_as_trainer_did(const struct spec *spec, char *output, struct error *error)
{
    for (size_t length = strlen(output); length && output[length - 1] == '\n';)
        output[--length] = '\0';
    char *line = strrchr(output, '\n');
    line = line ? line + 1 : output;
    line += strncmp(line, "hpstrain: ", strlen("hpstrain: ")) ? 0 : strlen("hpstrain: ");
    const char *colon = strstr(line, ": ");
    AUTO_FREE char *subject = xasprintf("%.*s", colon ? (int)(colon - line) : 0, line);
    fail(error, "%s", colon ? colon + strlen(": ") : "");
    if (strncmp(subject, "--", 2) == 0)
        return fail_within_option(spec, subject + 2, error);
    for (size_t i = 0; i < goals_count(&spec->goals); i++)
        if (strcmp(subject, goals_metric(&spec->goals, i)) == 0)
            return fail_within_goal(spec, i, error);
    return fail(error, "trainer: %s", line);
}

static json_t *trainer_check_command(const struct goals *goals)
{
    AUTO_FREE char *program = sibling_program("hpstrain");
    json_t *command = json_pack("[oss]", json_lossy(program), "check", "--describe");
    for (size_t i = 0; i < goals_count(goals); i++)
        if (i >= goals->objective_count || !goals->objectives[i].pattern)
            json_array_append_new(command, json_string(goals_metric(goals, i)));
    return command;
}

static bool check_trainer(const struct spec *spec, struct launch launch, struct text *account,
                          struct error *error)
{
    if (command_distributes(spec->trainer) && spec->resources.tasks < 2)
        return fail(error, "resources.tasks: \"distribute\" needs the number of ranks, 2 or more");
    if (json_is_string(json_object_get(spec->trainer, "save")))
        return fail(error, "trainer.save: all trials would write this one file; leave it out, and "
                           "each saves model.hpm in a folder of its own");
    AUTO_JSON json_t *arguments = trainer_check_command(&spec->goals);
    AUTO_FREE char *input = trainer_option_lines(spec);
    AUTO_TEXT struct text output = {};
    launch.arguments = arguments;
    int status = process_run(&launch, input, trainer_seconds, &output, error);
    if (status == 0 && account)
        text_add(account, output.bytes, output.length);
    return status > 0 ? fail_as_trainer_did(spec, output.bytes, error) : status == 0;
}

bool preflight(const struct spec *spec, const char *folder, const json_t *environment,
               struct text *account, struct error *error)
{
    struct launch launch = {
        .arguments = spec->command, .environment = environment, .folder = folder};
    struct stat status;
    if (!spec_runs_trials(spec))
        return true;
    if (folder && (*folder != '/' || stat(folder, &status) < 0 || !S_ISDIR(status.st_mode)))
        return fail(error, "cwd: %s is not the full path of a folder", folder);
    if (spec->trainer)
        return check_trainer(spec, launch, account, error);
    /* The program may be a parameter, or exist only on a cluster's nodes. */
    if (spec->executor != EXECUTOR_LOCAL ||
        strchr(json_string_value(json_array_get(spec->command, 0)), '{'))
        return true;
    AUTO_FREE char *program = process_find_program(&launch, error);
    return program || fail_within(error, "command[0]");
}
