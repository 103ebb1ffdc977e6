#include "daemon/study/view.h"

#include "core/clock.h"
#include "core/memory.h"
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
                     goals->objectives[0].maximize ? -progress->best_loss : progress->best_loss);
}

json_t *view_study(const struct study *study)
{
    const struct spec *spec = study->spec;
    struct progress progress = study_progress(study);
    const char *obstacle = progress.state == STUDY_RUNNING ? study->obstacle : NULL;
    enum study_state state = progress.state == STUDY_DELETED ? STUDY_CANCELLED : progress.state;
    return json_pack("{so ss so so so so sf so so ss sI sf}",                             //
                     "name", json_lossy(study->record.name),                              //
                     "state", study_state_names[state],                                   //
                     "reason", json_lossy(*progress.reason ? progress.reason : obstacle), //
                     "warning", json_lossy(*progress.warning ? progress.warning : NULL),  //
                     "counts", view_counts(&progress),                                    //
                     "budget", view_budget(&progress, spec->budget.target),               //
                     "seconds", clock_round(progress.seconds),                            //
                     "objectives", view_objectives(&spec->goals),                         //
                     "best", view_best(&spec->goals, &progress),                          //
                     "sampler", sampler_names[spec->sampler],                             //
                     "seed", (json_int_t)study->record.seed,                              //
                     "created", study->record.created);
}

json_t *view_trial_briefly(const struct goals *goals, const struct trial *trial)
{
    json_t *metrics = trial->metrics ? json_incref(trial->metrics) : json_object();
    json_t *feasible = trial->metrics ? json_boolean(goals_feasible(goals, trial->metrics)) : NULL;
    return json_pack("{sI ss sO* so so so? so so so so so sI}",   //
                     "trial", (json_int_t)trial->number,          //
                     "state", trial_state_names[trial->state],    //
                     "params", trial->params,                     //
                     "value", goals_value(goals, trial->metrics), //
                     "metrics", metrics,                          //
                     "feasible", feasible,                        //
                     "step", json_finite(trial->step),            //
                     "error", json_lossy(trial->error),           //
                     "seconds", json_finite(trial->seconds),      //
                     "started", json_finite(trial->started),      //
                     "finished", json_finite(trial->finished),    //
                     "lost", (json_int_t)trial->lost);
}

json_t *view_trial(const struct daemon *daemon, const struct goals *goals,
                   const struct trial *trial)
{
    AUTO_FREE char *files =
        trial->folder ? xasprintf("%s/%s/" FILES_FOLDER, daemon->settings->folder, trial->folder)
                      : NULL;
    json_t *view = view_trial_briefly(goals, trial);
    json_object_set_new(view, "line", json_lossy(trial->line));
    json_object_set_new(view, "seed", json_integer(trial->seed));
    json_object_set_new(view, "dir", json_lossy(files));
    json_object_set(view, "command", trial->command ? trial->command : json_null());
    return view;
}

json_t *view_report(const struct goals *goals, const struct report *report)
{
    return json_pack("{sososO?}", "step", json_finite(report->step), "value",
                     goals_value(goals, report->metrics), "metrics", report->metrics);
}
