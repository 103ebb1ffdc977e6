/* Reading trials: one, a page of them, or the best. */
#include "core/memory.h"
#include "daemon/api/methods.h"
#include "daemon/study/view.h"
#include "store/reports.h"

#include <string.h>

/* A page ends early at this many reports, so that no read holds up the writes for long. */
enum { PAGE_TRIALS = 1000, PAGE_REPORTS = 10000 };

struct curve {
    const struct goals *goals;
    json_t *reports;
};

static void add_to_curve(void *context, const struct report *report)
{
    struct curve *curve = context;
    json_array_append_new(curve->reports, view_report(curve->goals, report));
}

struct detail {
    bool reports, brief;
};

static json_t *view(const struct query *query, const struct trial *trial, struct detail detail)
{
    const struct goals *goals = &query->spec->goals;
    json_t *shown =
        detail.brief ? view_trial_briefly(goals, trial) : view_trial(query->daemon, goals, trial);
    if (detail.reports) {
        struct curve curve = {goals, json_array()};
        store_each_report(query->store, query->study, trial->number, add_to_curve, &curve);
        json_object_set_new(shown, "reports", curve.reports);
    }
    return shown;
}

/* Clears the list. */
static char *write_list(const struct query *query, struct trials *trials, struct detail detail)
{
    struct text text = {0};
    text_add_string(&text, "{\"trials\":[");
    for (size_t i = 0, reports = 0; i < trials->count && reports < PAGE_REPORTS; i++) {
        const struct trial *trial = trials->items[i];
        AUTO_JSON json_t *shown = view(query, trial, detail);
        reports += json_array_size(json_object_get(shown, "reports"));
        text_add_string(&text, i ? "," : "");
        text_add_json(&text, shown);
        if (trial->params_text) {
            text.length -= strlen("}");
            text_printf(&text, ",\"params\":%s}", trial->params_text);
        }
    }
    text_add_string(&text, "]}");
    trials_clear(trials);
    return text_take(&text);
}

char *api_trial_get(const struct query *query, const struct fields *params)
{
    struct trial *trial = query_trial(query, params);
    AUTO_JSON json_t *shown = trial ? view(query, trial, (struct detail){.reports = true}) : NULL;
    trial_destroy(trial);
    return shown ? json_text(shown) : NULL;
}

char *api_trial_list(const struct query *query, const struct fields *params)
{
    int64_t after = -1, limit = PAGE_TRIALS;
    int state = TRIAL_STATES;
    struct detail detail = {0};
    if (!field_integer(params, "after", -1, INT64_MAX, &after) ||
        !field_integer(params, "limit", 1, PAGE_TRIALS, &limit) ||
        !field_choice(params, "state", trial_state_names, TRIAL_STATES, &state) ||
        !field_bool(params, "reports", &detail.reports) ||
        !field_bool(params, "brief", &detail.brief))
        return NULL;
    struct trials trials = {.keeps_text = true};
    store_trials_after(query->store, query->study, after, state, limit, &trials);
    return write_list(query, &trials, detail);
}

char *api_study_best(const struct query *query, const struct fields *params)
{
    const struct goals *goals = &query->spec->goals;
    int64_t limit = goals->objective_count > 1 ? INT64_MAX : 1;
    if (!field_integer(params, "limit", 1, PAGE_TRIALS, &limit))
        return NULL;
    struct trials trials = {0};
    store_best(query->store, query->study, goals, limit, &trials);
    return write_list(query, &trials, (struct detail){0});
}
