#include "client/web/feed.h"

#include "client/columns.h"
#include "client/format.h"
#include "client/pages.h"
#include "core/lines.h"
#include "core/memory.h"

enum { MOST_CURVE_POINTS = 100, LOG_BYTES = 16 << 10 };

json_t *feed_studies(struct client *client, json_int_t, struct error *error)
{
    AUTO_JSON json_t *result = client_call(client, "study.list", nullptr, error);
    json_t *names = result ? json_array() : nullptr, *study;
    size_t index;
    json_array_foreach (json_object_get(result, "studies"), index, study)
        json_array_append(names, json_object_get(study, "name"));
    return names;
}

json_t *feed_study(struct client *client, json_int_t, struct error *error)
{
    return client_call_study(client, "study.get", nullptr, error);
}

/* The shares, or the daemon's word on why there are none yet. */
static json_t *importance_of(struct client *client, const json_t *objective)
{
    struct error error;
    AUTO_JSON json_t *result = client_call_study(
        client, "study.importance",
        json_pack("{sO}", "metric", json_object_get(objective, "metric")), &error);
    return result ? json_incref(result) : json_lossy(error.message);
}

json_t *feed_insights(struct client *client, json_int_t, struct error *error)
{
    AUTO_JSON json_t *study = feed_study(client, 0, error);
    AUTO_JSON json_t *best =
        study ? client_call_study(client, "study.best", nullptr, error) : nullptr;
    json_t *insights = best ? client_call_study(client, "study.advice", nullptr, error) : nullptr;
    if (!insights)
        return nullptr;
    json_t *importance = json_array(), *front = json_array(), *item;
    size_t index;
    json_array_foreach (json_object_get(study, "objectives"), index, item)
        json_array_append_new(importance, importance_of(client, item));
    json_array_foreach (json_object_get(best, "trials"), index, item)
        json_array_append(front, json_object_get(item, "trial"));
    json_object_update_new(insights, json_pack("{soso}", "importance", importance, "front", front));
    return insights;
}

/* Keeps evenly spaced points, the first and the last among them. One point is no curve. */
static void thin_curve(json_t *trial)
{
    const json_t *curve = json_object_get(trial, "curve");
    size_t count = json_array_size(curve);
    if (count != 1 && count <= MOST_CURVE_POINTS)
        return;
    json_t *kept = json_array();
    for (size_t i = 0; count > 1 && i < MOST_CURVE_POINTS; i++)
        json_array_append(kept, json_array_get(curve, i * (count - 1) / (MOST_CURVE_POINTS - 1)));
    json_object_set_new(trial, "curve", kept);
}

json_t *feed_query()
{
    json_t *query = pages_query(COLUMN_FIELDS " started finished");
    json_object_set_new(query, "curve", json_true());
    return query;
}

void feed_thin(json_t *page)
{
    for (size_t i = 0; i < json_array_size(page); i++)
        thin_curve(json_array_get(page, i));
}

static json_t *read_page(struct client *client, json_int_t first, int limit, struct error *error)
{
    AUTO_JSON json_t *query = feed_query();
    json_object_update_new(query, json_pack("{sIsi}", "after", first - 1, "limit", limit));
    json_t *page = pages_next(client, query, error);
    feed_thin(page);
    return page;
}

json_t *feed_trials(struct client *client, json_int_t first, struct error *error)
{
    return read_page(client, first, PAGE_SIZE, error);
}

json_t *feed_trial(struct client *client, json_int_t number, struct error *error)
{
    return read_page(client, number, 1, error);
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
              : nullptr;
    if (!piece)
        return nullptr;
    const json_t *output = json_object_get(piece, "text");
    AUTO_TEXT struct text log = {};
    text_add_string(&log, integer_at(piece, "offset") > LOG_BYTES ? "[…]" : "");
    struct lines lines = {.deliver = add_line, .context = &log};
    lines_feed(&lines, json_string_value(output), json_string_length(output));
    lines_finish(&lines);
    AUTO_FREE char *command = format_command(json_object_get(trial, "command"));
    return json_pack("{sssOso}", "command", command, "dir", json_object_get(trial, "dir"), "log",
                     json_lossy(log.bytes));
}
