#include "core/preflight.h"

#include "core/command.h"
#include "core/file.h"
#include "core/hash.h"
#include "core/memory.h"
#include "core/process.h"
#include "core/suggest.h"

#include <string.h>
#include <sys/stat.h>

/* Enough to meet any few ends and choices together, which is where options clash. */
enum { CORNERS = 256 };

/* The check reads the data set, which may be large. */
constexpr double trainer_seconds = 1800;

static const char *const trainer_metrics[] = {"val_error",  "val_loss", "train_error", "train_loss",
                                              "test_error", "weights",  "seconds",     "step"};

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

/* Turns "hpstrain: --learning-rate: why" into "parameters.learning_rate: why". */
static bool fail_at_option(const struct spec *spec, char *output, struct error *error)
{
    for (size_t length = strlen(output); length && output[length - 1] == '\n';)
        output[--length] = '\0';
    char *line = strrchr(output, '\n');
    line = line ? line + 1 : output;
    line += strncmp(line, "hpstrain: ", strlen("hpstrain: ")) ? 0 : strlen("hpstrain: ");
    char *reason = strstr(line, ": ");
    if (strncmp(line, "--", 2) != 0 || !reason)
        return fail(error, "trainer: %s", line);
    *reason = '\0';
    bool is_parameter = space_find(spec->space, line + 2) >= 0;
    for (char *at = line + 2; !is_parameter && (at = strchr(at, '-'));)
        *at = '_';
    is_parameter = space_find(spec->space, line + 2) >= 0;
    return fail(error, "%s.%s: %s", is_parameter ? "parameters" : "trainer", line + 2, reason + 2);
}

static bool check_trainer_metrics(const struct spec *spec, struct error *error)
{
    const struct goals *goals = &spec->goals;
    for (size_t i = 0; i < goals_count(goals); i++) {
        const char *metric = goals_metric(goals, i);
        bool is_objective = i < goals->objective_count;
        if ((is_objective && goals->objectives[i].pattern) ||
            name_index(metric, trainer_metrics, COUNT(trainer_metrics)) >= 0)
            continue;
        fail_unknown(error, "metric of the trainer", metric, trainer_metrics,
                     COUNT(trainer_metrics));
        if (!is_objective)
            return fail_within(error, "constraints[%zu].metric", i - goals->objective_count);
        return json_is_array(spec->objective) ? fail_within(error, "objective[%zu].metric", i)
                                              : fail_within(error, "objective.metric");
    }
    return true;
}

static bool check_trainer(const struct spec *spec, struct launch launch, struct text *account,
                          struct error *error)
{
    if (command_distributes(spec->trainer) && spec->resources.tasks < 2)
        return fail(error, "resources.tasks: \"distribute\" needs the number of ranks, 2 or more");
    AUTO_FREE char *program = sibling_program("hpstrain");
    AUTO_JSON json_t *arguments = json_pack("[oss]", json_lossy(program), "check", "--describe");
    AUTO_FREE char *input = trainer_option_lines(spec);
    AUTO_TEXT struct text output = {};
    launch.arguments = arguments;
    int status = process_run(&launch, input, trainer_seconds, &output, error);
    if (status == 0 && account)
        text_add(account, output.bytes, output.length);
    return status > 0 ? fail_at_option(spec, output.bytes, error) : status == 0;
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
        return check_trainer_metrics(spec, error) && check_trainer(spec, launch, account, error);
    /* The program may be a parameter, or exist only on a cluster's nodes. */
    if (spec->executor != EXECUTOR_LOCAL ||
        strchr(json_string_value(json_array_get(spec->command, 0)), '{'))
        return true;
    AUTO_FREE char *program = process_find_program(&launch, error);
    return program || fail_within(error, "command[0]");
}
