#include "daemon/study/pruning.h"

#include "core/memory.h"
#include "daemon/search/pruner.h"
#include "daemon/study/budget.h"
#include "daemon/study/view.h"
#include "store/reports.h"

#include <inttypes.h>
#include <math.h>

enum { TRIALS_REPLAYED = 2000 };

struct pruning {
    struct spec *spec;
    struct pruner *pruner; /* nullptr if the spec wants none */
    int64_t trial;         /* whose reports are being recorded */
};

/* The pruner never hears of a trial outside the space: the others may have no way to match it. */
static void begin(struct pruning *pruning, const struct trial *trial)
{
    AUTO_FREE double *point = NEW(double, pruning->spec->space->count);
    AUTO_JSON json_t *params = trial_params(trial);
    if (space_place(pruning->spec->space, params, point))
        pruner_begin(pruning->pruner, trial->number, point);
}

static void record(void *context, const struct report *report)
{
    struct pruning *pruning = context;
    AUTO_FREE double *losses = goals_losses(&pruning->spec->goals, report->metrics);
    pruner_record(pruning->pruner, pruning->trial, report->step, losses);
}

static void end(struct pruning *pruning, const struct trial *trial)
{
    pruner_end(pruning->pruner, trial->number, trial->state,
               goals_feasible(&pruning->spec->goals, trial->metrics));
}

/* A schedule spreads over a trial's length, so the same step of another length is no measure. */
static bool has_present_length(const struct change *change, const struct trial *trial)
{
    return trial->number >= change->progress.length_since;
}

static void replay(struct change *change, struct pruning *pruning)
{
    int64_t id = change->study->record.id;
    struct trials trials = {};
    store_finished_after(change->store, id,
                         budget_trials_finished(&change->progress) - TRIALS_REPLAYED,
                         TRIALS_REPLAYED, &trials);
    store_unfinished(change->store, id, &trials);
    for (size_t i = 0; i < trials.count; i++) {
        const struct trial *trial = trials.items[i];
        if (isnan(trial->step) || !has_present_length(change, trial))
            continue;
        begin(pruning, trial);
        pruning->trial = trial->number;
        store_each_report(change->store, id, trial->number, record, pruning);
        if (trial_is_finished(trial->state))
            end(pruning, trial);
    }
    trials_clear(&trials);
}

/* nullptr if the study is not pruned. */
static struct pruning *current_pruning(struct change *change)
{
    struct study *study = change->study;
    if (study->pruning && (study->pruning_is_stale || study->pruning->spec != change->spec))
        pruning_drop(change);
    if (*change->progress.warning)
        return nullptr;
    if (!study->pruning) {
        study->pruning_is_stale = false;
        study->pruning = NEW(struct pruning, 1);
        study->pruning->spec = spec_retain(change->spec);
        if ((study->pruning->pruner = pruner_create(change->spec)))
            replay(change, study->pruning);
    }
    return study->pruning->pruner ? study->pruning : nullptr;
}

/* Steps that do not mean what the spec says would have good trials stopped at their very start. */
static bool steps_are_sound(struct change *change, const struct trial *trial, double step,
                            int64_t reports)
{
    struct error fault;
    if (report_step_is_sound(step, trial->step, reports, change->spec->max_steps, &fault))
        return true;
    /* A trial from before an update may well be longer than the new ones. */
    if (trial->number >= change->progress.space_since)
        snprintf(change->progress.warning, sizeof change->progress.warning,
                 "pruning is off: trial %" PRId64 " %.150s", trial->number, fault.message);
    return false;
}

bool pruning_report(struct change *change, struct trial *trial, const struct report *report)
{
    struct pruning *pruning = current_pruning(change);
    int64_t count =
        store_add_report(change->store, change->study->record.id, trial->number, report);
    json_t *view = view_report(&change->spec->goals, report);
    json_object_set_new(view, "trial", json_integer(trial->number));
    json_array_append_new(change->reports, view);

    bool is_judged = pruning && has_present_length(change, trial) &&
                     steps_are_sound(change, trial, report->step, count);
    trial_take_report(trial, report);
    if (!is_judged)
        return false;
    if (count == 1)
        begin(pruning, trial);
    pruning->trial = trial->number;
    record(pruning, report);
    return pruner_should_stop(pruning->pruner, trial->number);
}

static void reduce(void *reduction, const struct report *report)
{
    reduction_add(reduction, report);
}

/* A report that was best at its step may have taken some metrics over from earlier steps. */
static void bring_up_to_date(const struct goals *goals, json_t *metrics, json_t *later)
{
    AUTO_JSON json_t *news = json_copy(later);
    for (size_t i = 0; i < goals->objective_count; i++)
        if (goals->objectives[i].take_best)
            json_object_del(news, goals->objectives[i].metric);
    json_object_update(metrics, news);
}

void pruning_reduce(struct change *change, struct trial *trial, const struct report *last)
{
    struct reduction reduction = {.goals = &change->spec->goals};
    if (!isnan(trial->step))
        store_each_report(change->store, change->study->record.id, trial->number, reduce,
                          &reduction);
    if (last)
        reduction_add(&reduction, last);
    struct report result = reduction_finish(&reduction);
    if (last && last->step == result.step)
        bring_up_to_date(reduction.goals, result.metrics, last->metrics);
    trial_take_report(trial, &result);
    report_clear(&result);
}

void pruning_end(struct change *change, const struct trial *trial)
{
    struct pruning *pruning = change->study->pruning;
    if (pruning && pruning->pruner)
        end(pruning, trial);
}

void pruning_drop(struct change *change)
{
    pruning_destroy(change->study->pruning);
    change->study->pruning = nullptr;
}

void pruning_destroy(struct pruning *pruning)
{
    if (!pruning)
        return;
    pruner_destroy(pruning->pruner);
    spec_release(pruning->spec);
    free(pruning);
}
