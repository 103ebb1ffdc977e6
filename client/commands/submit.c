/* The trials get the folder and the environment of this command, as if the user ran them here. */
#include "client/follow.h"
#include "client/progress.h"
#include "core/memory.h"
#include "core/process.h"

#include <string.h>
#include <unistd.h>

static json_t *stem_of(const char *path)
{
    const char *name = basename(path), *dot = strrchr(name, '.');
    return json_lossy_bytes(name, dot && dot > name ? (size_t)(dot - name) : strlen(name));
}

static json_t *create(struct client *client, json_t *spec, json_t *stem, struct error *error)
{
    AUTO_FREE char *here = getcwd(NULL, 0);
    if (!here) {
        fail_errno(error, "cannot tell the current folder");
        return NULL;
    }
    return client_call(client, "study.create",
                       json_pack("{sOsOsoso}", "spec", spec, "default_name", stem, "cwd",
                                 json_lossy(here), "env", process_environment()),
                       error);
}

/* The study, or NULL. An update of a study that is not there yet creates it. */
static json_t *submit(struct client *client, json_t *spec, const char **verb, struct error *error)
{
    AUTO_JSON json_t *stem = stem_of(client->arguments.operands[0]);
    json_t *name = json_object_get(spec, "name"), *study;
    if (arguments_option(&client->arguments, "update")) {
        study = client_call(client, "study.update",
                            json_pack("{sOsO}", "study", name ? name : stem, "spec", spec), error);
        *verb = "Updated";
        if (study || error->kind != ERROR_NOT_FOUND)
            return study;
    }
    study = create(client, spec, stem, error);
    *verb = json_is_true(json_object_get(study, "attached")) ? "Attached to" : "Started";
    return study;
}

static void announce(const struct client *client, const char *verb, const json_t *study,
                     const json_t *spec)
{
    bool is_driven = !json_object_get(spec, "command") && !json_object_get(spec, "trainer");
    bool is_over = progress_of(study).is_over;
    AUTO_FREE char *next = client_suggest(client, is_over ? "best" : is_driven ? "ask" : "watch");
    show("%s study %s\n", verb, client->study);
    if (is_over)
        say("It is %s. See the result with: %s\n", string_at(study, "state"), next);
    else
        say("%s with: %s\n", is_driven ? "Get a trial" : "Follow it", next);
}

static bool run(struct client *client, struct error *error)
{
    const char *path = client->arguments.operands[0], *verb;
    const char *name = arguments_option(&client->arguments, "name");
    AUTO_JSON json_t *spec = json_read_file(strcmp(path, "-") ? path : "/dev/stdin", error);
    if (!spec)
        return false;
    if (name)
        json_object_set_new(spec, "name", json_lossy(name));
    AUTO_JSON json_t *study = submit(client, spec, &verb, error);
    if (!study)
        return error->kind == ERROR_INVALID && fail_within(error, "%s", path);
    client->study = string_at(study, "name");
    if (arguments_option(&client->arguments, "wait")) {
        say("%s study %s\n", verb, client->study);
        return follow_and_conclude(client, NULL, error);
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
    .options = {{"wait", 'w', NULL, "show progress until the study ends, then its best trial"},
                {"update", 0, NULL, "change the study of this name, and keep its history"},
                {"name", 0, "NAME", "use this name instead of the file's"}},
    .run = run,
};
