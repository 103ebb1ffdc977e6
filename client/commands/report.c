/* The trials become text a page at a time: as JSON values they would take ten times the memory. */
#include "client/pages.h"
#include "client/terminal.h"
#include "client/web/feed.h"
#include "client/web/page.h"
#include "core/clock.h"
#include "core/memory.h"

#include <string.h>
#include <sys/stat.h>

/* Logs are kept for the best trials, then failed ones, then the latest, until either runs out. */
enum { MOST_LOGS = 500, MOST_LOG_BYTES = 4 << 20, LOGS_OF_EACH_KIND = 50 };

struct gathering {
    struct client *client;
    bool shows_output;  /* which errors quote, too */
    struct text trials; /* the items of a JSON list */
    json_int_t trial_count;
    json_t *details; /* by the trial's number */
    size_t log_bytes;
};

static void add_trials(void *context, json_t *page)
{
    struct gathering *gathering = context;
    feed_thin(page);
    size_t index;
    json_t *trial;
    json_array_foreach (page, index, trial) {
        if (!gathering->shows_output)
            json_object_del(trial, "error");
        text_add_string(&gathering->trials, gathering->trial_count++ ? "," : "");
        text_add_json(&gathering->trials, trial);
    }
}

static bool has_room(const struct gathering *gathering)
{
    return json_object_size(gathering->details) < MOST_LOGS &&
           gathering->log_bytes < MOST_LOG_BYTES;
}

static bool add_log(struct gathering *gathering, json_int_t number, struct error *error)
{
    AUTO_FREE char *key = xasprintf("%lld", number);
    if (json_object_get(gathering->details, key))
        return true;
    json_t *details = feed_details(gathering->client, number, error);
    gathering->log_bytes += json_string_length(json_object_get(details, "log"));
    return json_object_set_new(gathering->details, key, details) == 0;
}

static bool add_logs_of(struct gathering *gathering, const char *method, const char *state,
                        struct error *error)
{
    AUTO_JSON json_t *result =
        client_call_study(gathering->client, method,
                          json_pack("{siss*}", "limit", LOGS_OF_EACH_KIND, "state", state), error);
    const json_t *trials = json_object_get(result, "trials");
    for (size_t i = 0; i < json_array_size(trials); i++)
        if (!add_log(gathering, integer_at(json_array_get(trials, i), "trial"), error))
            return false;
    return result;
}

static bool add_logs(struct gathering *gathering, struct error *error)
{
    if (!add_logs_of(gathering, "study.best", nullptr, error) ||
        !add_logs_of(gathering, "trial.list", "failed", error))
        return false;
    for (json_int_t number = gathering->trial_count - 1; number >= 0 && has_room(gathering);
         number--)
        if (!add_log(gathering, number, error))
            return false;
    return true;
}

/* The page needs to know only that there is a command. */
static void keep_private(json_t *study)
{
    json_t *spec = json_object_get(study, "spec");
    json_object_del(study, "reason");
    json_object_del(spec, "executor");
    json_object_update_existing_new(spec, json_pack("{sbsb}", "command", true, "trainer", true));
}

/* The page's data, as JSON text. */
static char *gather(struct gathering *gathering, struct error *error)
{
    struct client *client = gathering->client;
    AUTO_JSON json_t *study = feed_study(client, 0, error);
    AUTO_JSON json_t *insights = study ? feed_insights(client, 0, error) : nullptr;
    AUTO_JSON json_t *query = feed_query();
    if (!insights || !pages_each(client, query, add_trials, gathering, error))
        return nullptr;
    json_object_del(study, "cwd");
    if (!gathering->shows_output)
        keep_private(study);
    else if (runs_trials(json_object_get(study, "spec")) && !add_logs(gathering, error))
        return nullptr;
    AUTO_JSON json_t *rest = json_pack("{sOsOsOsf}", "study", study, "insights", insights,
                                       "details", gathering->details, "written", clock_unix());
    AUTO_FREE char *members = json_text(rest), *trials = text_take(&gathering->trials);
    return xasprintf("{\"trials\":[%s],%s", trials, members + strlen("{"));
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

static bool check_place(const char *path, struct error *error)
{
    struct stat status;
    bool has_content = strcmp(path, "-") != 0 && stat(path, &status) == 0 &&
                       S_ISREG(status.st_mode) && status.st_size;
    return !has_content || page_is_in_file(path) ||
           fail(error, "%s is there already and is not a report; name another file with -o", path);
}

static bool write_page(const char *path, const char *data, struct error *error)
{
    AUTO_TEXT struct text page = {};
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
    if (!page_is_available(error) || !check_place(path, error))
        return false;
    AUTO_JSON json_t *details = json_object();
    struct gathering gathering = {.client = client,
                                  .shows_output = !arguments_option(&client->arguments, "no-logs"),
                                  .details = details};
    AUTO_FREE char *data = gather(&gathering, error);
    text_clear(&gathering.trials);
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
                {"no-logs", 0, nullptr,
                 "leave out the trials' output, errors, commands and folders"}},
    .run = run,
};
