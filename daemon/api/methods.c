#include "daemon/api/methods.h"

#include "core/memory.h"
#include "core/suggest.h"
#include "daemon/study/view.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_PARAMS = 8 };

struct method {
    const char *name;
    const char *params[MOST_PARAMS]; /* if the first is "study", the study is looked up */
    method_handle *handle;
    method_change *change;
    method_query *query;
    bool makes_trials; /* or lets the study make them */
};

static const struct method methods[] = {
    {"trial.ask", {"study", "token"}, .handle = api_trial_ask, .makes_trials = true},
    {"trial.tell",
     {"study", "trial", "token", "value", "metrics", "error", "seconds", "pruned"},
     .handle = api_trial_tell},
    {"trial.report",
     {"study", "trial", "token", "step", "value", "metrics"},
     .handle = api_trial_report},
    {"trial.enqueue", {"study", "params"}, .handle = api_trial_enqueue, .makes_trials = true},
    {"trial.add",
     {"study", "trials", "outside", "as_is"},
     .change = api_trial_add,
     .makes_trials = true},
    {"trial.kill", {"study", "trial", "token"}, .change = api_trial_kill},
    {"trial.get", {"study", "trial"}, .query = api_trial_get},
    {"trial.list",
     {"study", "after", "limit", "state", "fields", "reports", "curve"},
     .query = api_trial_list},
    {"trial.log", {"study", "trial", "offset"}, .handle = api_trial_log},
    {"study.create", {"spec", "cwd", "env", "default_name"}, .handle = api_study_create},
    {"study.update", {"study", "spec"}, .handle = api_study_update},
    {"study.get", {"study"}, .handle = api_study_get},
    {"study.list", {}, .handle = api_study_list},
    {"study.pause", {"study"}, .change = api_study_pause},
    {"study.resume",
     {"study", "trials", "seconds"},
     .change = api_study_resume,
     .makes_trials = true},
    {"study.cancel", {"study"}, .change = api_study_cancel},
    {"study.delete", {"study"}, .handle = api_study_delete},
    {"study.best", {"study", "limit"}, .query = api_study_best},
    {"study.importance", {"study", "metric"}, .handle = api_study_importance},
    {"study.advice", {"study"}, .handle = api_study_advice},
    {"study.watch", {"study"}, .handle = api_study_watch},
    {"daemon.status", {}, .handle = api_daemon_status},
    {"daemon.backup", {"path"}, .query = api_daemon_backup},
    {"daemon.stop", {"kill_trials"}, .handle = api_daemon_stop},
};

const struct method *method_find(const char *name, struct error *error)
{
    const char *names[COUNT(methods)];
    for (size_t i = 0; i < COUNT(methods); i++)
        if (strcmp(name, names[i] = methods[i].name) == 0)
            return &methods[i];
    fail_unknown(error, "method", name, names, COUNT(names));
    return nullptr;
}

static bool trial_number(const struct fields *params, int64_t *number)
{
    return field_required(params, "trial") && field_integer(params, "trial", 0, INT64_MAX, number);
}

struct trial *change_trial(struct change *change, const struct fields *params)
{
    int64_t number = 0;
    const char *token = nullptr;
    if (!trial_number(params, &number) || !field_string(params, "token", &token))
        return nullptr;
    struct trial *trial = change_load_trial(change, number, params->error);
    if (!trial || !token || (trial->token && strcmp(token, trial->token) == 0))
        return trial;
    fail_as(params->error, ERROR_NOT_FOUND,
            "token: trial %" PRId64
            " was not asked for with it; the study may have been deleted and made again",
            number);
    return nullptr;
}

struct trial *query_trial(const struct query *query, const struct fields *params)
{
    int64_t number = 0;
    return trial_number(params, &number)
               ? store_get_trial(query->store, query->study, number, params->error)
               : nullptr;
}

/* A call on its way through the disk's thread. */
struct trip {
    struct call *call;
    method_change *change;
    method_query *query;
    struct query view;
    struct errand errand;
    char *result;
};

static bool apply_change(struct change *change, void *context, struct error *error)
{
    const struct trip *trip = context;
    return change_has_study(change, error) &&
           trip->change(change, &(struct fields){trip->call->params.object, "", error});
}

static void after_change(struct change *change, void *context, const struct error *error)
{
    AUTO_FREE struct trip *trip = context;
    if (error)
        call_fail(trip->call, error);
    else if (change->result)
        call_reply_text(trip->call, change->result);
    else
        call_reply(trip->call, view_study(change->study));
}

static bool run_query(void *context, struct store *store, struct error *error)
{
    struct trip *trip = context;
    trip->view.store = store;
    trip->result = trip->query(&trip->view, &(struct fields){trip->call->params.object, "", error});
    return trip->result;
}

static void after_query(void *context, const struct error *error)
{
    AUTO_FREE struct trip *trip = context;
    if (error)
        call_fail(trip->call, error);
    else
        call_reply_text(trip->call, trip->result);
    spec_release(trip->view.spec);
    free(trip->result);
}

static void submit_query(struct call *call, method_query *query)
{
    struct trip *trip = NEW(struct trip, 1);
    trip->call = call;
    trip->query = query;
    trip->view.daemon = call->daemon;
    if (call->study) {
        trip->view.study = call->study->record.id;
        trip->view.spec = spec_retain(call->study->spec);
    }
    trip->errand = (struct errand){.run = run_query, .done = after_query, .context = trip};
    disk_submit(call->daemon->disk, &trip->errand);
}

void method_run_change(struct call *call, method_change *change)
{
    struct trip *trip = NEW(struct trip, 1);
    trip->call = call;
    trip->change = change;
    change_submit(call->study, apply_change, after_change, trip);
}

static bool find_study(struct call *call)
{
    const char *name = nullptr;
    if (!field_required(&call->params, "study") || !field_string(&call->params, "study", &name) ||
        !(call->study = study_find(call->daemon, name, &call->error)))
        return false;
    return study_retain(call->study);
}

bool method_invoke(const struct method *method, struct call *call)
{
    size_t count = 0;
    while (count < MOST_PARAMS && method->params[count])
        count++;
    if (!json_is_object(call->params.object))
        return fail(&call->error, "params: give them by name, in an object");
    if (!fields_only(&call->params, method->params, count) ||
        (count && strcmp(method->params[0], "study") == 0 && !find_study(call)))
        return false;
    if (method->makes_trials && call->study->spec->refusal)
        return fail_as(&call->error, ERROR_CONFLICT, "study: %s", call->study->spec->refusal);
    if (method->change)
        method_run_change(call, method->change);
    else if (method->query)
        submit_query(call, method->query);
    return !method->handle || method->handle(call);
}
