/* The API's methods; docs/api.md describes each. A method is of one of three kinds. */
#pragma once

#include "daemon/api/call.h"
#include "daemon/study/change.h"

/* What a method that only reads may use. */
struct query {
    const struct daemon *daemon; /* its settings only */
    struct store *store;
    int64_t study;
    struct spec *spec;
};

/* On the loop. If it returns true, it has answered the call or will. */
typedef bool method_handle(struct call *call);

/* On the disk's thread, as a change. The reply is the change's result, or else the study. */
typedef bool method_change(struct change *change, const struct fields *params);

/* On the disk's thread. It returns the result as JSON text, or nullptr. */
typedef char *method_query(const struct query *query, const struct fields *params);

const struct method *method_find(const char *name, struct error *error);
bool method_invoke(const struct method *method, struct call *call);

/* For a handler that goes on as a change. */
void method_run_change(struct call *call, method_change *change);

/* Reads `params.trial`, and then the trial. The query's caller destroys it. */
struct trial *query_trial(const struct query *query, const struct fields *params);
struct trial *change_trial(struct change *change, const struct fields *params);

method_handle api_study_create, api_study_update, api_study_get, api_study_list, api_study_delete,
    api_study_watch, api_study_importance, api_study_advice, api_trial_ask, api_trial_enqueue,
    api_trial_report, api_trial_tell, api_trial_log, api_daemon_status, api_daemon_stop;
method_change api_study_pause, api_study_resume, api_study_cancel, api_trial_add, api_trial_kill;
method_query api_study_best, api_trial_get, api_trial_list, api_daemon_backup;
