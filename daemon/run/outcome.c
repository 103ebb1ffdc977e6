#include "daemon/run/outcome.h"

#include "core/memory.h"
#include "core/mention.h"
#include "daemon/study/pruning.h"
#include "store/reports.h"

#include <inttypes.h>
#include <math.h>

/* It borrows from the journal's entry, which is a report or the end. */
static struct report read_report(const json_t *entry)
{
    json_t *metrics = json_object_get(entry, "metrics");
    return (struct report){json_number_or_nan(json_object_get(entry, "step")),
                           json_is_object(metrics) ? metrics : nullptr,
                           (char *)json_string_value(json_object_get(entry, "line"))};
}

/* Returns the report at which the trial is to stop, if any, and takes none after it. One that has
 * ended meanwhile keeps its result, unless a seed asks that nothing depend on such timing. */
static const json_t *take_reports(struct change *change, struct trial *trial,
                                  const struct sighting *sighting)
{
    const json_t *entries = sighting->entries;
    bool goes_on = sighting->has_read_all && !job_find_entry(entries, "end");
    bool may_stop = goes_on || change->spec->seed >= 0;
    for (size_t i = 0; i < json_array_size(entries); i++) {
        json_t *entry = json_object_get(json_array_get(entries, i), "report");
        struct report report = read_report(entry);
        if (report.metrics && !isnan(report.step) && pruning_report(change, trial, &report) &&
            may_stop)
            return entry;
    }
    return nullptr;
}

static void set_error(struct trial *trial, char *error)
{
    free(trial->error);
    trial->error = error;
}

static enum trial_state lose(struct change *change, struct trial *trial, const char *reason,
                             bool is_blameless)
{
    trial->lost += !is_blameless;
    trial->was_given_up = !is_blameless && trial->lost > change->spec->retries;
    if (trial->was_given_up) {
        set_error(trial,
                  xasprintf("lost %" PRId64 " time%s, which is more than \"retries\" allows: %s",
                            trial->lost, trial->lost == 1 ? "" : "s", reason));
        return TRIAL_FAILED;
    }
    set_error(trial, xasprintf("lost, and queued again: %s", reason));
    store_drop_reports(change->store, change->study->record.id, trial->number);
    trial_take_report(trial, &(struct report){.step = NAN});
    trial->started = NAN;
    return TRIAL_QUEUED;
}

/* Many programs print 950ms one time and 1.2s the next. Returns what is wrong, or nullptr. */
static char *compare_units(struct change *change, const struct trial *trial)
{
    const struct goals *goals = &change->spec->goals;
    struct trials earlier = {};
    char *complaint = nullptr;
    if (trial->line)
        store_latest_read(change->store, change->study->record.id, &earlier);
    for (size_t i = 0; i < goals_count(goals) && earlier.count && !complaint; i++) {
        const struct trial *other = earlier.items[0];
        const char *metric = goals_metric(goals, i);
        struct unit unit = mention_of_metric(trial->line, metric).unit;
        struct unit usual = mention_of_metric(other->line, metric).unit;
        if (json_is_number(json_object_get(trial->metrics, metric)) &&
            json_object_get(other->metrics, metric) && units_differ(&unit, &usual))
            complaint = xasprintf(
                "%s is in %s here, but in %s in trial %" PRId64 "; print it in one unit: %s",
                metric, unit_name(&unit), unit_name(&usual), other->number, trial->line);
    }
    trials_clear(&earlier);
    return complaint;
}

/* The pruner compares bare numbers, so a trial may seem behind only by its unit. */
static enum trial_state stop_at(struct change *change, struct trial *trial, const json_t *entry)
{
    struct report last = read_report(entry);
    set_error(trial, compare_units(change, trial));
    pruning_reduce(change, trial, &last);
    return trial->error ? TRIAL_FAILED : TRIAL_PRUNED;
}

static enum trial_state conclude(struct change *change, struct trial *trial,
                                 const struct sighting *sighting)
{
    const json_t *end = job_find_entry(sighting->entries, "end");
    const struct verdict *verdict = &sighting->verdict;
    const char *error = json_string_value(json_object_get(end, "error"));
    if (sighting->refusal || verdict->kind == VERDICT_FAILED) {
        set_error(trial,
                  xasprintf("%s%s%s", sighting->refusal ? sighting->refusal : verdict->reason,
                            error ? ": " : "", error ? error : ""));
        return TRIAL_FAILED;
    }
    if (verdict->kind == VERDICT_LOST)
        return lose(change, trial, verdict->reason, sighting->is_blameless);
    if (!end || json_is_true(json_object_get(end, "lost")))
        return lose(change, trial, error ? error : "its supervisor ended without a result",
                    sighting->is_blameless);
    struct report result = read_report(end);
    trial_take_report(trial, &result);
    set_error(trial, error ? xstrdup(error) : compare_units(change, trial));
    return trial->error || isnan(goals_loss(&change->spec->goals, 0, trial->metrics))
               ? TRIAL_FAILED
               : TRIAL_COMPLETE;
}

bool outcome_apply(struct change *change, struct attempt_record record,
                   const struct sighting *sighting, struct error *error)
{
    record.journal_read = sighting->journal_read;
    (sighting->is_over ? store_drop_attempt : store_save_attempt)(change->store, &record);

    struct trial *trial = change_load_trial(change, record.trial, error);
    if (!trial || trial->state != TRIAL_RUNNING)
        return true;
    enum trial_state state = TRIAL_RUNNING;
    const json_t *stop = take_reports(change, trial, sighting);
    if (stop)
        state = stop_at(change, trial, stop);
    else if (sighting->is_over)
        state = conclude(change, trial, sighting);
    /* The time since the claim would include a queue, and any time without a daemon. */
    const json_t *last = stop ? stop : job_find_entry(sighting->entries, "end");
    if (trial_is_finished(state))
        trial->seconds = json_number_or_nan(json_object_get(last, "seconds"));
    change_save_trial(change, trial, state);
    return true;
}
