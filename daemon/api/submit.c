/* study.create and study.update. A spec is read and tried out on the pool before it is stored. */
#include "core/clock.h"
#include "core/file.h"
#include "core/memory.h"
#include "core/preflight.h"
#include "daemon/api/methods.h"
#include "daemon/run/executor.h"
#include "daemon/run/scheduler.h"
#include "daemon/study/budget.h"
#include "daemon/study/upkeep.h"
#include "daemon/study/view.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

struct submission {
    struct call *call;
    struct study_record record; /* of the study that is to be; only the spec, for an update */
    const char *default_name;
    struct spec *spec, *present; /* the latter is the spec of the study that has the name */
    bool is_valid;
    struct text account; /* of the trainer's data */
    struct progress progress;
    struct errand errand;
};

static void discard(struct submission *submission)
{
    study_record_clear(&submission->record);
    spec_release(submission->spec);
    spec_release(submission->present);
    text_clear(&submission->account);
    free(submission);
}

static void refuse(struct submission *submission, const struct error *error)
{
    call_fail(submission->call, error);
    discard(submission);
}

static void accept_study(struct submission *submission, const struct study *study, bool attached)
{
    json_t *view = view_study(study);
    json_object_set_new(view, "attached", json_boolean(attached));
    json_object_set_new(view, "data", json_lossy(submission->account.bytes));
    call_reply(submission->call, view);
    discard(submission);
}

static void attach(struct submission *submission, const struct study *study)
{
    struct error *error = &submission->call->error;
    if (json_same(study->spec->source, submission->spec->source)) {
        accept_study(submission, study, true);
        return;
    }
    if (spec_may_replace(study->spec, submission->spec, error))
        fail(error, "to change it and keep its history, update it: submit --update, update=True or "
                    "study.update");
    fail_as(error, ERROR_CONFLICT, "the study \"%s\" exists with other content; %s",
            study->record.name, error->message);
    refuse(submission, error);
}

/* Leaves the record's id 0 if the spec's own name is taken. */
static bool insert(void *context, struct store *store, struct error *error)
{
    struct submission *submission = context;
    struct study_record *record = &submission->record;
    const char *name = submission->spec->name;
    if (name && store_has_study(store, name))
        return true;
    record->name = xstrdup(name ? name : submission->default_name);
    for (int number = 2; store_has_study(store, record->name); number++) {
        free(record->name);
        record->name = xasprintf("%s-%d", submission->default_name, number);
    }
    store_insert_study(store, record);
    store_save_progress(store, record->id, &submission->progress);
    return true;
}

static void after_insert(void *context, const struct error *error)
{
    struct submission *submission = context;
    struct daemon *daemon = submission->call->daemon;
    if (error) {
        refuse(submission, error);
    } else if (!submission->record.id) {
        attach(submission, study_find(daemon, submission->spec->name, nullptr));
    } else {
        struct study *study = study_register(daemon, &submission->record,
                                             spec_retain(submission->spec), &submission->progress);
        upkeep_plan(study);
        scheduler_notice(daemon->scheduler, study);
        accept_study(submission, study, false);
    }
}

static void create(struct submission *submission)
{
    struct study_record *record = &submission->record;
    uint32_t random = 0;
    uv_random(nullptr, nullptr, &random, sizeof random, 0, nullptr);
    record->seed = submission->spec->seed >= 0 ? submission->spec->seed : random >> 1;
    record->created = clock_unix();
    submission->progress = (struct progress){.state = STUDY_RUNNING, .best_loss = NAN};
    budget_reset(&submission->progress, submission->spec);
    submission->errand =
        (struct errand){.writes = true, .run = insert, .done = after_insert, .context = submission};
    disk_submit(submission->call->daemon->disk, &submission->errand);
}

static void rank_again(struct change *change)
{
    const struct goals *goals = &change->spec->goals;
    struct trials best = {};
    store_rank_trials(change->store, change->study->record.id, goals);
    store_best(change->store, change->study->record.id, goals, 1, &best);
    change->progress.best_trial = best.count ? best.items[0]->number : 0;
    change->progress.best_loss = best.count ? goals_loss(goals, 0, best.items[0]->metrics) : NAN;
    trials_clear(&best);
}

static void cancel_queued_outside(struct change *change)
{
    const struct space *space = change->spec->space;
    AUTO_FREE double *point = NEW(double, space->count);
    struct error misfit;
    store_unfinished(change->store, change->study->record.id, &change->loaded);
    for (size_t i = 0; i < change->loaded.count; i++) {
        struct trial *trial = change->loaded.items[i];
        AUTO_JSON json_t *params = trial_params(trial);
        if (trial->state != TRIAL_QUEUED || space_from_json(space, params, true, point, &misfit))
            continue;
        fail_within(&misfit, "an update left it outside the space");
        change_cancel_trial(change, trial, misfit.message);
    }
}

static bool sets_a_bar(const struct spec *spec, const struct trial *trial)
{
    AUTO_FREE double *point = NEW(double, spec->space->count);
    AUTO_JSON json_t *params = trial_params(trial);
    return goals_feasible(&spec->goals, trial->metrics) && space_place(spec->space, params, point);
}

/* In a used-up space, nothing else would make up for the points that lost to a trial which no
 * longer counts. To be asked before the trials are ranked again. */
static bool owes_pruned_points(const struct change *change, const struct spec *old)
{
    if (!change->progress.used_up || !change->progress.counts[TRIAL_PRUNED])
        return false;
    struct trials best = {};
    store_best(change->store, change->study->record.id, &old->goals,
               old->goals.objective_count > 1 ? INT64_MAX : 1, &best);
    bool is_ruled_out = false;
    for (size_t i = 0; i < best.count; i++)
        is_ruled_out |= sets_a_bar(old, best.items[i]) && !sets_a_bar(change->spec, best.items[i]);
    trials_clear(&best);
    return is_ruled_out;
}

static bool differs(const struct spec *a, const struct spec *b, const char *key)
{
    return !json_same(json_object_get(a->source, key), json_object_get(b->source, key));
}

static bool replace_spec(struct change *change, void *context, struct error *error)
{
    struct spec *next = ((struct submission *)context)->spec, *old = change->spec;
    struct progress *progress = &change->progress;
    if (!change_has_study(change, error))
        return false;
    change->spec = spec_retain(next);
    change->seed = next->seed >= 0 ? next->seed : change->seed;
    change->is_notable = true;
    store_update_spec(change->store, change->study->record.id, next->source, change->seed);
    progress->revision++;
    progress->used_up = false;
    change_count_points(change);
    *progress->warning = '\0';
    if (differs(old, next, "budget"))
        budget_reset(progress, next);
    if (differs(old, next, "parameters"))
        progress->space_since = budget_trials_made(progress);
    if (old->max_steps && old->max_steps != next->max_steps)
        progress->length_since = budget_trials_made(progress) - progress->counts[TRIAL_QUEUED];
    bool is_owing = owes_pruned_points(change, old);
    /* A refused spec may lack the constraints by which the trials were ranked. */
    if (differs(old, next, "constraints") || old->refusal)
        rank_again(change);
    cancel_queued_outside(change);
    if (differs(old, next, "budget"))
        change_trim_second_tries(change);
    change_forgive(change, false);
    if (is_owing)
        change_queue_again(change, TRIAL_PRUNED, 0);
    spec_release(old);
    return true;
}

static void after_update(struct change *change, void *submission, const struct error *error)
{
    if (error)
        refuse(submission, error);
    else
        accept_study(submission, change->study, false);
}

static bool learns_from(const struct study *study, const json_t *name)
{
    for (size_t i = 0; study && i < json_array_size(study->spec->warm_start); i++)
        if (json_equal(json_array_get(study->spec->warm_start, i), name))
            return true;
    return false;
}

/* A source that the study names already may have been deleted or replaced, and is passed over. */
static bool check_warm_start(const struct submission *submission, struct error *error)
{
    const struct spec *spec = submission->spec;
    for (size_t i = 0; i < json_array_size(spec->warm_start); i++) {
        const json_t *listed = json_array_get(spec->warm_start, i);
        if (learns_from(submission->call->study, listed))
            continue;
        const char *name = json_string_value(listed);
        const struct study *source = study_find(submission->call->daemon, name, error);
        if (!source)
            return fail(error, "warm_start[%zu]: %s", i, error->message);
        if (source == submission->call->study)
            return fail(error, "warm_start[%zu]: a study has its own history already", i);
        if (!goals_transfer(&spec->goals, &source->spec->goals, &(struct goals){}))
            return fail(error,
                        "warm_start[%zu]: \"%s\" has neither these objectives nor as many others",
                        i, name);
    }
    return true;
}

static bool can_run(const struct spec *spec, const struct study_record *record,
                    struct text *account, struct error *error)
{
    const struct executor_type *executor = executors[spec->executor];
    AUTO_FREE char *supervisor = sibling_program(SUPERVISOR_PROGRAM);
    if (spec_runs_trials(spec) && access(supervisor, X_OK) < 0)
        return fail_errno(error, "hps is not installed whole: %s", supervisor);
    return preflight(spec, record->cwd, record->environment, account, error) &&
           (!executor->check || executor->check(spec, record, error));
}

/* On the pool. A name that is taken is either attached to or refused, and needs no trying out. */
static void check(void *context)
{
    struct submission *submission = context;
    struct call *call = submission->call;
    const struct study_record *record = call->study ? &call->study->record : &submission->record;
    struct error *error = &call->error;
    const struct spec *spec = submission->spec = spec_parse(submission->record.spec, error);
    if (!spec || (submission->present && !call->study)) {
        submission->is_valid = spec;
    } else if (call->study && spec->name && strcmp(spec->name, record->name) != 0) {
        fail(error, "name: an update cannot rename the study \"%s\"", record->name);
    } else {
        submission->is_valid =
            (!call->study || spec_may_replace(submission->present, spec, error)) &&
            scheduler_can_fit(call->daemon->settings, spec, error) &&
            can_run(spec, record, &submission->account, error);
    }
}

static void after_check(void *context)
{
    struct submission *submission = context;
    struct call *call = submission->call;
    const char *name = submission->is_valid && !call->study ? submission->spec->name : nullptr;
    const struct study *namesake = name ? study_find(call->daemon, name, nullptr) : nullptr;
    if (namesake) {
        attach(submission, namesake);
    } else if (name && submission->present) {
        /* The namesake was deleted meanwhile, so this is a new study after all. */
        spec_release(submission->present);
        spec_release(submission->spec);
        submission->present = nullptr;
        daemon_offload(call->daemon, check, after_check, submission);
    } else if (!submission->is_valid || !check_warm_start(submission, &call->error)) {
        refuse(submission, &call->error);
    } else if (call->study) {
        change_submit(call->study, replace_spec, after_update, submission);
    } else {
        create(submission);
    }
}

static struct submission *begin(struct call *call, const struct study *present)
{
    struct submission *submission = NEW(struct submission, 1);
    submission->call = call;
    submission->record.spec = json_incref(field(&call->params, "spec"));
    submission->present = present ? spec_retain(present->spec) : nullptr;
    return submission;
}

/* Its complaints quote no value, since the environment is never shown. */
static bool check_environment(const struct fields *params)
{
    json_t *environment = field(params, "env"), *value;
    bool is_valid = !environment || json_is_object(environment);
    const char *name;
    json_object_foreach (environment, name, value)
        is_valid &= json_is_string(value) && *name && !strchr(name, '=');
    return is_valid || field_fail(params, "env", "expected an object of strings by name");
}

static bool has_spec(const struct fields *params)
{
    return field_required(params, "spec") &&
           (json_is_object(field(params, "spec")) ||
            field_fail(params, "spec", "expected an object with the content of space.json, got %s",
                       json_brief(field(params, "spec")).text));
}

bool api_study_create(struct call *call)
{
    const struct fields *params = &call->params;
    const char *cwd = call->daemon->settings->cwd, *default_name = "study";
    if (!has_spec(params) || !field_string(params, "cwd", &cwd) ||
        !spec_read_name(params, "default_name", &default_name) || !check_environment(params))
        return false;
    const char *name = json_string_value(json_object_get(field(params, "spec"), "name"));
    struct submission *submission =
        begin(call, name ? study_find(call->daemon, name, nullptr) : nullptr);
    submission->default_name = default_name;
    submission->record.cwd = xstrdup(cwd);
    submission->record.environment = json_incref(field(params, "env"));
    daemon_offload(call->daemon, check, after_check, submission);
    return true;
}

bool api_study_update(struct call *call)
{
    if (!has_spec(&call->params))
        return false;
    daemon_offload(call->daemon, check, after_check, begin(call, call->study));
    return true;
}
