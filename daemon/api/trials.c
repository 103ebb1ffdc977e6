/* Reading trials: one, a page of them, or the best. */
#include "core/memory.h"
#include "core/suggest.h"
#include "daemon/api/methods.h"
#include "daemon/study/view.h"
#include "store/reports.h"

/* A page ends early at this many reports, so that no read holds up the writes for long. */
enum { PAGE_TRIALS = 1000, PAGE_REPORTS = 10000 };

struct writer {
    const struct query *query;
    bool is_selective;
    bool chosen[TRIAL_FIELDS];
    bool with_reports, with_curve;
    int64_t limit, trial_count, report_count;
    struct text text;
};

static void write_report(void *context, const struct report *report)
{
    struct writer *writer = context;
    AUTO_JSON json_t *view = view_report(&writer->query->spec->goals, report);
    text_add_comma(&writer->text);
    text_add_json(&writer->text, view);
    writer->report_count++;
}

static void write_point(void *context, const struct report *report)
{
    struct writer *writer = context;
    const struct goals *goals = &writer->query->spec->goals;
    text_add_comma(&writer->text);
    text_add_string(&writer->text, "[");
    text_add_real(&writer->text, report->step);
    for (size_t i = 0; i < goals->objective_count; i++) {
        text_add_string(&writer->text, ",");
        text_add_json(&writer->text, json_object_get(report->metrics, goals->objectives[i].metric));
    }
    text_add_string(&writer->text, "]");
    writer->report_count++;
}

static void write_reports(struct writer *writer, const struct trial *trial, const char *key,
                          void (*write)(void *writer, const struct report *report))
{
    text_add_key(&writer->text, key);
    text_add_string(&writer->text, "[");
    store_each_report(writer->query->store, writer->query->study, trial->number, write, writer);
    text_add_string(&writer->text, "]");
}

static void write_trial(struct writer *writer, const struct trial *trial)
{
    text_add_string(&writer->text, "{");
    view_trial_fields(&writer->text, writer->query->daemon, &writer->query->spec->goals, trial,
                      writer->is_selective ? writer->chosen : nullptr);
    if (writer->with_reports)
        write_reports(writer, trial, "reports", write_report);
    if (writer->with_curve)
        write_reports(writer, trial, "curve", write_point);
    text_add_string(&writer->text, "}");
}

/* Returns whether there is room for more. */
static bool write_item(void *context, const struct trial *trial)
{
    struct writer *writer = context;
    text_add_comma(&writer->text);
    write_trial(writer, trial);
    return ++writer->trial_count < writer->limit && writer->report_count < PAGE_REPORTS;
}

static void begin_list(struct writer *writer)
{
    text_add_string(&writer->text, "{\"trials\":[");
}

static char *end_list(struct writer *writer)
{
    text_add_string(&writer->text, "]}");
    return text_take(&writer->text);
}

char *api_trial_get(const struct query *query, const struct fields *params)
{
    struct trial *trial = query_trial(query, params);
    if (!trial)
        return nullptr;
    struct writer writer = {.query = query, .with_reports = true};
    write_trial(&writer, trial);
    trial_destroy(trial);
    return text_take(&writer.text);
}

static bool choose_fields(struct writer *writer, const struct fields *params)
{
    json_t *names = nullptr;
    if (!field_strings(params, "fields", &names))
        return false;
    writer->is_selective = names;
    writer->chosen[FIELD_TRIAL] = true;
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        int field = name_index(name, trial_fields, TRIAL_FIELDS);
        if (field < 0) {
            fail_unknown(params->error, "field", name, trial_fields, TRIAL_FIELDS);
            return fail_within(params->error, "fields[%zu]", i);
        }
        writer->chosen[field] = true;
    }
    return true;
}

char *api_trial_list(const struct query *query, const struct fields *params)
{
    int64_t after = -1;
    int state = TRIAL_STATES;
    struct writer writer = {.query = query, .limit = PAGE_TRIALS};
    if (!field_integer(params, "after", -1, INT64_MAX, &after) ||
        !field_integer(params, "limit", 1, PAGE_TRIALS, &writer.limit) ||
        !field_choice(params, "state", trial_state_names, TRIAL_STATES, &state) ||
        !field_bool(params, "reports", &writer.with_reports) ||
        !field_bool(params, "curve", &writer.with_curve) || !choose_fields(&writer, params))
        return nullptr;
    begin_list(&writer);
    store_each_trial(query->store, query->study, after, state, write_item, &writer);
    return end_list(&writer);
}

char *api_study_best(const struct query *query, const struct fields *params)
{
    const struct goals *goals = &query->spec->goals;
    int64_t limit = goals->objective_count > 1 ? INT64_MAX : 1;
    if (!field_integer(params, "limit", 1, PAGE_TRIALS, &limit))
        return nullptr;
    struct trials best = {};
    struct writer writer = {.query = query};
    store_best(query->store, query->study, goals, limit, &best);
    begin_list(&writer);
    for (size_t i = 0; i < best.count; i++)
        write_item(&writer, best.items[i]);
    trials_clear(&best);
    return end_list(&writer);
}
