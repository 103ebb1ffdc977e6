#include "client/web/feed.h"

#include "client/format.h"
#include "client/pages.h"
#include "core/lines.h"
#include "core/memory.h"

enum { MOST_CURVE_POINTS = 100, LOG_BYTES = 16 << 10 };

json_t *feed_studies(struct client *client, json_int_t unused, struct error *error)
{
    AUTO_JSON json_t *result = client_call(client, "study.list", NULL, error);
    json_t *names = result ? json_array() : NULL, *study;
    size_t index;
    json_array_foreach (json_object_get(result, "studies"), index, study)
        json_array_append(names, json_object_get(study, "name"));
    return names;
}

json_t *feed_study(struct client *client, json_int_t unused, struct error *error)
{
    return client_call_study(client, "study.get", NULL, error);
}

/* The shares, or the daemon's word on why there are none yet. */
static json_t *importance_of(struct client *client, const json_t *objective)
{
    struct error error;
    AUTO_JSON json_t *result = client_call_study(
        client, "study.importance",
        json_pack("{sO}", "metric", json_object_get(objective, "metric")), &error);
    return result ? json_incref(json_object_get(result, "importance")) : json_lossy(error.message);
}

json_t *feed_insights(struct client *client, json_int_t unused, struct error *error)
{
    AUTO_JSON json_t *study = feed_study(client, 0, error);
    AUTO_JSON json_t *best = study ? client_call_study(client, "study.best", NULL, error) : NULL;
    json_t *insights = best ? client_call_study(client, "study.advice", NULL, error) : NULL;
    if (!insights)
        return NULL;
    json_t *importance = json_array(), *front = json_array(), *item;
    size_t index;
    json_array_foreach (json_object_get(study, "objectives"), index, item)
        json_array_append_new(importance, importance_of(client, item));
    json_array_foreach (json_object_get(best, "trials"), index, item)
        json_array_append(front, json_object_get(item, "trial"));
    json_object_update_new(insights, json_pack("{soso}", "importance", importance, "front", front));
    return insights;
}

static json_t *curve_point(const json_t *report)
{
    json_t *point = json_pack("[O]", json_object_get(report, "step"));
    json_t *value = json_object_get(report, "value");
    if (json_is_array(value))
        json_array_extend(point, value);
    else
        json_array_append(point, value);
    return point;
}

/* Evenly spaced reports, the first and the last among them. */
static json_t *curve_of(const json_t *reports)
{
    json_t *curve = json_array();
    size_t count = json_array_size(reports);
    size_t kept = count < MOST_CURVE_POINTS ? count : MOST_CURVE_POINTS;
    for (size_t i = 0; kept > 1 && i < kept; i++)
        json_array_append_new(curve,
                              curve_point(json_array_get(reports, i * (count - 1) / (kept - 1))));
    return curve;
}

static json_t *for_the_page(json_t *trial)
{
    static const char *const kept[] = {"trial", "state", "params",  "metrics", "feasible",
                                       "step",  "error", "seconds", "started", "finished"};
    json_t *slim = json_object();
    for (size_t i = 0; i < COUNT(kept); i++)
        if (!json_is_null(json_object_get(trial, kept[i])))
            json_object_set(slim, kept[i], json_object_get(trial, kept[i]));
    json_object_set_new(slim, "curve", curve_of(json_object_get(trial, "reports")));
    return slim;
}

static void add_page(void *trials, json_t *page)
{
    for (size_t i = 0; i < json_array_size(page); i++)
        json_array_append_new(trials, for_the_page(json_array_get(page, i)));
}

json_t *feed_trials(struct client *client, json_int_t first, struct error *error)
{
    AUTO_JSON json_t *query = json_pack("{sbsI}", "reports", true, "after", first - 1);
    AUTO_JSON json_t *page = pages_next(client, query, error);
    json_t *trials = page ? json_array() : NULL;
    add_page(trials, page);
    return trials;
}

json_t *feed_all_trials(struct client *client, json_int_t unused, struct error *error)
{
    AUTO_JSON json_t *query = json_pack("{sb}", "reports", true);
    AUTO_JSON json_t *trials = json_array();
    return pages_each(client, query, add_page, trials, error) ? json_incref(trials) : NULL;
}

json_t *feed_trial(struct client *client, json_int_t number, struct error *error)
{
    AUTO_JSON json_t *trial = client_call_trial(client, "trial.get", number, error);
    return trial ? for_the_page(trial) : NULL;
}

static void add_line(void *context, const char *line)
{
    text_printf(context, "%s\n", line);
}

json_t *feed_details(struct client *client, json_int_t number, struct error *error)
{
    AUTO_JSON json_t *trial = client_call_trial(client, "trial.get", number, error);
    AUTO_JSON json_t *piece =
        trial ? client_call_study(client, "trial.log",
                                  json_pack("{sIsi}", "trial", number, "offset", -LOG_BYTES), error)
              : NULL;
    if (!piece)
        return NULL;
    const json_t *output = json_object_get(piece, "text");
    AUTO_TEXT struct text log = {0};
    text_add_string(&log, integer_at(piece, "offset") > LOG_BYTES ? "[…]" : "");
    struct lines lines = {.deliver = add_line, .context = &log};
    lines_feed(&lines, json_string_value(output), json_string_length(output));
    lines_finish(&lines);
    AUTO_FREE char *command = format_command(json_object_get(trial, "command"));
    return json_pack("{sssOso}", "command", command, "dir", json_object_get(trial, "dir"), "log",
                     json_lossy(log.bytes));
}
