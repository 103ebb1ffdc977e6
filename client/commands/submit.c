/* The trials get the folder and the environment of this command, as if the user ran them here. */
#include "client/describe.h"
#include "client/follow.h"
#include "client/format.h"
#include "client/glob.h"
#include "client/progress.h"
#include "core/memory.h"
#include "core/process.h"

#include <string.h>
#include <unistd.h>

struct submission {
    struct client *client;
    json_t *spec;
    const char *stem, *folder;
};

/* Whether the daemon may have named this study after the file: "space", "space-2" and so on. */
static bool is_named_after(const char *name, const char *stem)
{
    size_t length = strlen(stem);
    return strncmp(name, stem, length) == 0 && matches("?(-+([0-9]))", name + length);
}

/* Finds the study that a file without a "name" made, if any. Every project has a space.json, so it
 * must be the only one of its stem that was submitted from this folder. */
static bool find_unnamed(const struct submission *submission, json_t **found, struct error *error)
{
    struct client *client = submission->client;
    AUTO_JSON json_t *list = client_call(client, "study.list", nullptr, error);
    AUTO_JSON json_t *namesakes = json_array();
    size_t index, from_here = 0;
    json_t *listed;
    json_array_foreach (json_object_get(list, "studies"), index, listed) {
        json_t *name = json_object_get(listed, "name");
        if (!is_named_after(json_string_value(name), submission->stem))
            continue;
        json_array_append(namesakes, name);
        AUTO_JSON json_t *study =
            client_call(client, "study.get", json_pack("{sO}", "study", name), error);
        if (study && strcmp(string_at(study, "cwd"), submission->folder) == 0 && !from_here++)
            *found = json_incref(name);
    }
    return list && (from_here == 1 || !json_array_size(namesakes) ||
                    fail(error, "it has no \"name\"; say with --name which to update of %s",
                         json_brief(namesakes).text));
}

/* The study, or nullptr. An update of a study that is not there yet creates it. */
static json_t *submit(const struct submission *submission, const char **verb, struct error *error)
{
    struct client *client = submission->client;
    json_t *spec = submission->spec, *study;
    AUTO_JSON json_t *name = json_incref(json_object_get(spec, "name"));
    bool updates = arguments_option(&client->arguments, "update");
    if (updates && !name && !find_unnamed(submission, &name, error))
        return nullptr;
    if (updates && name) {
        study = client_call(client, "study.update",
                            json_pack("{sOsO}", "study", name, "spec", spec), error);
        *verb = "Updated";
        if (study || error->kind != ERROR_NOT_FOUND)
            return study;
    }
    study = client_call(client, "study.create",
                        json_pack("{sOsososo}", "spec", spec, "default_name",
                                  json_lossy(submission->stem), "cwd",
                                  json_lossy(submission->folder), "env", process_environment()),
                        error);
    *verb = json_is_true(json_object_get(study, "attached")) ? "Attached to" : "Started";
    return study;
}

static void say_what_is_assumed(json_t *source, const json_t *study)
{
    struct spec *spec = spec_parse(source, &(struct error){});
    if (string_at(study, "data"))
        say("%s", string_at(study, "data"));
    if (spec)
        describe_unpassed(spec);
    spec_release(spec);
}

/* Without this, a study that was just updated would seem to have ignored that. */
static void say_why_idle(const struct client *client, const json_t *study)
{
    struct progress progress = progress_of(study);
    const char *state = string_at(study, "state"), *reason = string_at(study, "reason");
    bool is_done = strcmp(state, "done") == 0;
    bool is_spent = (progress.budget && progress.finished >= progress.budget) ||
                    progress.seconds >= number_at(json_object_get(study, "budget"), "seconds");
    AUTO_FREE char *best = client_suggest(client, "best");
    AUTO_FREE char *resume = client_suggest(client, is_spent ? "resume --trials +20" : "resume");
    say("It is %s%s%s\n", state, is_done ? ": " : "", is_done ? reason : "");
    if (progress.complete)
        say("See the result with: %s\n", best);
    if (is_spent || !is_done)
        say("Go on with: %s\n", resume);
}

static void announce(const struct client *client, const char *verb, const json_t *study,
                     const json_t *spec)
{
    bool is_driven = !runs_trials(spec);
    AUTO_FREE char *next = client_suggest(client, is_driven ? "ask" : "watch");
    show("%s study %s\n", verb, client->study);
    if (strcmp(string_at(study, "state"), "running") != 0)
        say_why_idle(client, study);
    else
        say("%s with: %s\n", is_driven ? "Get a trial" : "Follow it", next);
}

static bool run(struct client *client, struct error *error)
{
    const char *path = client->arguments.operands[0], *verb;
    const char *name = arguments_option(&client->arguments, "name");
    AUTO_JSON json_t *spec = json_read_file(input_path(path), error);
    if (!spec)
        return false;
    if (name)
        json_object_set_new(spec, "name", json_lossy(name));
    AUTO_FREE char *stem = path_stem(strcmp(path, "-") ? path : "study"),
                   *here = getcwd(nullptr, 0);
    if (!here)
        return fail_errno(error, "cannot tell the current folder");
    AUTO_JSON json_t *study = submit(&(struct submission){client, spec, stem, here}, &verb, error);
    if (!study)
        return error->kind == ERROR_INVALID && fail_within(error, "%s", path);
    client->study = string_at(study, "name");
    if (!client->arguments.json)
        say_what_is_assumed(spec, study);
    if (arguments_option(&client->arguments, "wait")) {
        AUTO_FREE char *ask = client_suggest(client, "ask");
        say("%s study %s\n", verb, client->study);
        if (!runs_trials(spec) && !progress_of(study).is_over)
            say("It has no \"command\" or \"trainer\", so nothing runs until you ask: %s\n", ask);
        return follow_and_conclude(client, nullptr, error);
    }
    if (!client_printed_json(client, study))
        announce(client, verb, study, spec);
    return true;
}

const struct subcommand subcommand_submit = {
    .name = "submit",
    .operands = "FILE",
    .least = 1,
    .most = 1,
    .summary = "Start the study that a space.json describes",
    .examples = "hpsctl submit space.json --wait\n"
                "hpsctl submit space.json --update    # after widening a range",
    .options = {{"wait", 'w', nullptr, "show progress until the study ends, then its best trial"},
                {"update", 0, nullptr, "change the study of this name, and keep its history"},
                {"name", 0, "NAME", "use this name instead of the file's"}},
    .run = run,
};
