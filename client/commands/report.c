#include "client/terminal.h"
#include "client/web/feed.h"
#include "client/web/page.h"
#include "core/clock.h"
#include "core/memory.h"

#include <string.h>

/* Logs are kept for the best trials, then failed ones, then the latest, until either runs out. */
enum { MOST_LOGS = 500, MOST_LOG_BYTES = 4 << 20, LOGS_OF_EACH_KIND = 50 };

struct logs {
    struct client *client;
    json_t *details; /* by the trial's number */
    size_t bytes;
};

static bool add_logs(struct logs *logs, const json_t *trials, bool from_the_end,
                     struct error *error)
{
    size_t count = json_array_size(trials);
    for (size_t i = 0; i < count; i++) {
        if (json_object_size(logs->details) >= MOST_LOGS || logs->bytes >= MOST_LOG_BYTES)
            break;
        json_int_t number =
            integer_at(json_array_get(trials, from_the_end ? count - 1 - i : i), "trial");
        AUTO_FREE char *key = xasprintf("%lld", number);
        if (json_object_get(logs->details, key))
            continue;
        json_t *details = feed_details(logs->client, number, error);
        if (!details)
            return false;
        logs->bytes += strlen(string_at(details, "log"));
        json_object_set_new(logs->details, key, details);
    }
    return true;
}

static bool add_logs_of(struct logs *logs, const char *method, const char *state,
                        struct error *error)
{
    AUTO_JSON json_t *result =
        client_call_study(logs->client, method,
                          json_pack("{siss*}", "limit", LOGS_OF_EACH_KIND, "state", state), error);
    return result && add_logs(logs, json_object_get(result, "trials"), false, error);
}

static json_t *gather(struct client *client, struct error *error)
{
    AUTO_JSON json_t *study = feed_study(client, 0, error);
    AUTO_JSON json_t *insights = study ? feed_insights(client, 0, error) : NULL;
    AUTO_JSON json_t *trials = insights ? feed_all_trials(client, 0, error) : NULL;
    AUTO_JSON json_t *details = json_object();
    if (!trials)
        return NULL;
    const json_t *spec = json_object_get(study, "spec");
    struct logs logs = {.client = client, .details = details};
    if (!arguments_option(&client->arguments, "no-logs") &&
        (json_object_get(spec, "command") || json_object_get(spec, "trainer")) &&
        !(add_logs_of(&logs, "study.best", NULL, error) &&
          add_logs_of(&logs, "trial.list", "failed", error) &&
          add_logs(&logs, trials, true, error)))
        return NULL;
    json_object_del(study, "cwd");
    return json_pack("{sOsOsOsOsf}", "study", study, "insights", insights, "trials", trials,
                     "details", details, "written", clock_unix());
}

/* The study's name is not trusted to be a path. */
static char *default_path(const char *study)
{
    char *path = xasprintf("%s.html", study);
    for (char *at = path; at < path + strlen(study); at++)
        if (*at == '/' || (at == path && strchr(".-", *at)))
            *at = '_';
    return path;
}

static bool write_page(const char *path, const json_t *data, struct error *error)
{
    AUTO_TEXT struct text page = {0};
    text_add_page(&page, data);
    if (strcmp(path, "-") == 0)
        return fputs(page.bytes, stdout) >= 0 || fail_errno(error, "cannot write the report");
    FILE *file = fopen(path, "we");
    bool written = file && fputs(page.bytes, file) >= 0;
    if (!file || fclose(file) != 0 || !written)
        return fail_errno(error, "cannot write %s", path);
    return true;
}

static bool run(struct client *client, struct error *error)
{
    const char *given = arguments_option(&client->arguments, "output");
    AUTO_FREE char *path = given ? xstrdup(given) : default_path(client->study);
    AUTO_JSON json_t *data = page_is_available(error) ? gather(client, error) : NULL;
    if (!data || !write_page(path, data, error))
        return false;
    AUTO_JSON json_t *result = json_pack("{so}", "path", json_lossy(path));
    if (strcmp(path, "-") != 0 && !client_printed_json(client, result))
        show("Wrote %s\n", path);
    return true;
}

const struct subcommand subcommand_report = {
    .name = "report",
    .operands = "STUDY",
    .least = 1,
    .most = 1,
    .summary = "Write a study's plots and trials as one HTML file",
    .examples = "hpsctl report fashion -o fashion.html",
    .options = {{"output", 'o', "FILE", "where to write it, if not STUDY.html"},
                {"no-logs", 0, NULL, "leave out the trials' output, commands and folders"}},
    .run = run,
};
