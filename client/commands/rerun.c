/* The command gets a new folder: with the trial's own, it would resume from the trial's checkpoint,
 * or overwrite it. */
#include "client/client.h"
#include "client/format.h"
#include "client/terminal.h"
#include "core/command.h"
#include "core/memory.h"

#include <errno.h>
#include <libgen.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* A full path, or nullptr. */
static char *make_folder(const char *given, json_int_t number, struct error *error)
{
    AUTO_FREE char *name = given ? xstrdup(given) : xasprintf("rerun-%lld-XXXXXX", number);
    bool made = given ? mkdir(name, 0777) == 0 || errno == EEXIST : mkdtemp(name) != nullptr;
    AUTO_FREE char *inside = xasprintf("%s/.", name); /* which a plain file has not */
    char *path = made ? realpath(inside, nullptr) : nullptr;
    if (!path)
        fail_errno(error, "cannot make the folder %s (choose another with --output)", name);
    return path;
}

static json_t *replaced(const char *argument, const char *old, const char *new)
{
    AUTO_TEXT struct text text = {};
    for (const char *at; (at = strstr(argument, old)); argument = at + strlen(old))
        text_printf(&text, "%.*s%s", (int)(at - argument), argument, new);
    text_add_string(&text, argument);
    return json_lossy(text.bytes);
}

/* The user's command as it ran, which an update since may spell otherwise, with `folder` for its
 * own. nullptr if it never ran, or ran in a state folder that has moved. */
static json_t *recorded_command(const json_t *trial, const char *folder)
{
    const char *own = string_at(trial, "dir");
    if (!own)
        return nullptr;
    AUTO_FREE char *path = xstrdup(own);
    const char *attempt = basename(dirname(path));
    AUTO_JSON json_t *command = json_array();
    size_t index;
    json_t *argument;
    json_array_foreach (json_object_get(trial, "command"), index, argument) {
        const char *text = json_string_value(argument);
        if (strstr(text, attempt) && !strstr(text, own))
            return nullptr;
        json_array_append_new(command, replaced(text, own, folder));
    }
    return json_incref(command);
}

static void export_variables(const struct spec *spec, const char *study,
                             const struct invocation *invocation)
{
    AUTO_JSON json_t *variables = command_variables(spec, study, invocation);
    const char *name;
    json_t *value;
    json_object_foreach (variables, name, value)
        setenv(name, json_string_value(value), true);
}

/* Unlike a trial, the child shares our terminal and process group, so Ctrl-C reaches it. Returns
 * its exit status as a shell would give it, or -1. */
static int run_in_foreground(const json_t *command, const char *folder, struct error *error)
{
    AUTO_FREE const char **words = NEW(const char *, json_array_size(command) + 1);
    for (size_t i = 0; i < json_array_size(command); i++)
        words[i] = json_string_value(json_array_get(command, i));
    pid_t child = 0;
    if (chdir(folder) < 0 ||
        (errno = posix_spawnp(&child, words[0], nullptr, nullptr, (char **)words, environ))) {
        fail_errno(error, "cannot run %s in %s", words[0], folder);
        return -1;
    }
    signal(SIGINT, SIG_IGN);
    int status = 0;
    waitpid(child, &status, 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static bool rerun(struct client *client, const json_t *study, const struct spec *spec,
                  json_int_t number, struct error *error)
{
    if (!spec_runs_trials(spec))
        return fail(error, "%s has no command or trainer to rerun", client->study);
    AUTO_JSON json_t *trial = client_call_trial(client, "trial.get", number, error);
    const char *output = arguments_option(&client->arguments, "output");
    AUTO_FREE char *folder = trial ? make_folder(output, number, error) : nullptr;
    if (!folder)
        return false;
    struct invocation invocation = {json_object_get(trial, "params"), number,
                                    integer_at(trial, "seed"), folder};
    AUTO_JSON json_t *command = spec->command ? recorded_command(trial, folder) : nullptr;
    command = command ? command : command_build(spec, &invocation);
    for (size_t i = 2; i < client->arguments.count; i++)
        json_array_append_new(command,
                              replaced(client->arguments.operands[i], "{trial_dir}", folder));
    AUTO_FREE char *line = format_command(command);
    say("%s\n", line);
    export_variables(spec, client->study, &invocation);
    client_disconnect(client);
    client->exit_status = run_in_foreground(command, string_at(study, "cwd"), error);
    if (!output && rmdir(folder) < 0)
        say("Its files are in %s\n", folder);
    return client->exit_status >= 0;
}

static bool run(struct client *client, struct error *error)
{
    json_int_t number;
    if (!client_trial_number(client, client->arguments.operands[1], &number, error))
        return false;
    AUTO_JSON json_t *study = nullptr;
    struct spec *spec = client_spec(client, &study, error);
    bool ran = spec && rerun(client, study, spec, number, error);
    spec_release(spec);
    return ran;
}

const struct subcommand subcommand_rerun = {
    .name = "rerun",
    .operands = "STUDY TRIAL [-- ARGUMENT...]",
    .least = 2,
    .most = ANY_NUMBER,
    .summary = "Run a trial again in the foreground, without recording it",
    .examples = "hpsctl rerun fashion 17\n"
                "hpsctl rerun fashion best -o final -- --epochs 100 --test",
    .options = {{"output", 'o', "FOLDER", "its {trial_dir}; else a new folder here"}},
    .run = run,
};
