#include "daemon/study/view.h"

#include "core/clock.h"
#include "core/memory.h"
#include "daemon/run/scheduler.h"
#include "daemon/supervisor/folder.h"

static json_t *view_counts(const struct progress *progress)
{
    json_t *counts = json_object();
    for (int state = 0; state < TRIAL_STATES; state++)
        json_object_set_new(counts, trial_state_names[state],
                            json_integer(progress->counts[state]));
    return counts;
}

static json_t *view_budget(const struct progress *progress, double target)
{
    int64_t trials = progress->budget_trials;
    double seconds = progress->budget_seconds;
    return json_pack("{sososo}", "trials", trials ? json_integer(trials) : json_null(), "seconds",
                     json_finite(seconds ? seconds : NAN), "target", json_finite(target));
}

static json_t *view_objectives(const struct goals *goals)
{
    json_t *objectives = json_array();
    for (size_t i = 0; i < goals->objective_count; i++)
        json_array_append_new(objectives,
                              json_pack("{ssss}", "metric", goals->objectives[i].metric, "goal",
                                        goals->objectives[i].maximize ? "maximize" : "minimize"));
    return objectives;
}

static json_t *view_best(const struct goals *goals, const struct progress *progress)
{
    if (goals->objective_count > 1 || isnan(progress->best_loss))
        return json_null();
    return json_pack("{sIsf}", "trial", (json_int_t)progress->best_trial, "value",
                     goals_flip(goals, 0, progress->best_loss));
}

static const char *find_reason(const struct study *study)
{
    if (study->spec->refusal)
        return study->spec->refusal;
    if (study->progress.state == STUDY_RUNNING)
        return study->obstacle ? study->obstacle
                               : scheduler_holdup(study->daemon->scheduler, study);
    return *study->progress.reason ? study->progress.reason : nullptr;
}

json_t *view_study(const struct study *study)
{
    const struct spec *spec = study->spec;
    struct progress progress = study_progress(study);
    enum study_state state = progress.state == STUDY_DELETED ? STUDY_CANCELLED : progress.state;
    return json_pack("{so ss so so so so sf so so ss sI sf}",                               //
                     "name", json_lossy(study->record.name),                                //
                     "state", study_state_names[state],                                     //
                     "reason", json_lossy(find_reason(study)),                              //
                     "warning", json_lossy(*progress.warning ? progress.warning : nullptr), //
                     "counts", view_counts(&progress),                                      //
                     "budget", view_budget(&progress, spec->budget.target),                 //
                     "seconds", clock_round(progress.seconds),                              //
                     "objectives", view_objectives(&spec->goals),                           //
                     "best", view_best(&spec->goals, &progress),                            //
                     "sampler", sampler_names[spec->sampler],                               //
                     "seed", (json_int_t)study->record.seed,                                //
                     "created", study->record.created);
}

const char *const trial_fields[] = {
    [FIELD_TRIAL] = "trial",     [FIELD_STATE] = "state",       [FIELD_PARAMS] = "params",
    [FIELD_VALUE] = "value",     [FIELD_METRICS] = "metrics",   [FIELD_FEASIBLE] = "feasible",
    [FIELD_STEP] = "step",       [FIELD_ERROR] = "error",       [FIELD_SECONDS] = "seconds",
    [FIELD_STARTED] = "started", [FIELD_FINISHED] = "finished", [FIELD_LOST] = "lost",
    [FIELD_LINE] = "line",       [FIELD_SEED] = "seed",         [FIELD_DIR] = "dir",
    [FIELD_COMMAND] = "command",
};

static json_t *view_files(const struct daemon *daemon, const struct trial *trial)
{
    AUTO_FREE char *files =
        trial->folder ? xasprintf("%s/%s/" FILES_FOLDER, daemon->settings->folder, trial->folder)
                      : nullptr;
    return json_lossy(files);
}

static json_t *view_field(const struct daemon *daemon, const struct goals *goals,
                          const struct trial *trial, enum trial_field field)
{
    switch (field) {
    case FIELD_TRIAL:
        return json_integer(trial->number);
    case FIELD_STATE:
        return json_string_nocheck(trial_state_names[trial->state]);
    case FIELD_VALUE:
        return goals_value(goals, trial->metrics);
    case FIELD_METRICS:
        return trial->metrics ? json_incref(trial->metrics) : json_object();
    case FIELD_FEASIBLE:
        return trial->metrics ? json_boolean(goals_feasible(goals, trial->metrics)) : json_null();
    case FIELD_STEP:
        return json_finite(trial->step);
    case FIELD_ERROR:
        return json_lossy(trial->error);
    case FIELD_SECONDS:
        return json_finite(trial->seconds);
    case FIELD_STARTED:
        return json_finite(trial->started);
    case FIELD_FINISHED:
        return json_finite(trial->finished);
    case FIELD_LOST:
        return json_integer(trial->lost);
    case FIELD_LINE:
        return json_lossy(trial->line);
    case FIELD_SEED:
        return json_integer(trial->seed);
    case FIELD_DIR:
        return view_files(daemon, trial);
    case FIELD_COMMAND:
        return trial->command ? json_incref(trial->command) : json_null();
    case FIELD_PARAMS:
    case TRIAL_FIELDS:
        break;
    }
    abort();
}

void view_trial_fields(struct text *text, const struct daemon *daemon, const struct goals *goals,
                       const struct trial *trial, const bool *chosen)
{
    for (enum trial_field field = 0; field < TRIAL_FIELDS; field++) {
        if (chosen && !chosen[field])
            continue;
        if (field == FIELD_PARAMS) {
            text_add_key(text, trial_fields[field]);
            text_add_string(text, trial->params);
            continue;
        }
        AUTO_JSON json_t *value = view_field(daemon, goals, trial, field);
        if (chosen && json_is_null(value))
            continue;
        text_add_key(text, trial_fields[field]);
        text_add_json(text, value);
    }
}

char *view_trial(const struct daemon *daemon, const struct goals *goals, const struct trial *trial)
{
    struct text text = {};
    text_add_string(&text, "{");
    view_trial_fields(&text, daemon, goals, trial, nullptr);
    text_add_string(&text, "}");
    return text_take(&text);
}

json_t *view_report(const struct goals *goals, const struct report *report)
{
    return json_pack("{sososO?}", "step", json_finite(report->step), "value",
                     goals_value(goals, report->metrics), "metrics", report->metrics);
}
