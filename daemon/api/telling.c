/* How a caller moves an asked trial on: trial.report, trial.tell and trial.kill. */
#include "daemon/api/telling.h"

#include "core/clock.h"
#include "core/hash.h"
#include "core/memory.h"
#include "daemon/api/methods.h"
#include "daemon/study/pruning.h"
#include "daemon/study/view.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_METRICS = 1000, LONGEST_ERROR = 8000 };

static bool add_metric(json_t *metrics, const char *name, json_t *value,
                       const struct fields *fields, const char *key)
{
    const json_t *present = json_object_get(metrics, name);
    if (!json_is_number(value) && !json_is_null(value))
        return field_fail(fields, key, "expected a number for %.200s, or null for NaN, got %s",
                          name, json_brief(value).text);
    if (present && !json_same(present, value))
        return field_fail(fields, key, "differs from metrics.%s; give one of the two", name);
    return json_object_set(metrics, name, value) == 0;
}

static bool add_value(json_t *metrics, const struct goals *goals, json_t *value,
                      const struct fields *fields)
{
    size_t count = goals->objective_count;
    bool is_list = json_is_array(value);
    if (is_list ? json_array_size(value) != count : count > 1 && !json_is_null(value))
        return field_fail(fields, "value", "expected one number for each objective (%zu), got %s",
                          count, json_brief(value).text);
    for (size_t i = 0; i < count; i++) {
        const char *name = goals->objectives[i].metric;
        bool yields = json_is_null(value) && json_object_get(metrics, name);
        if (!yields &&
            !add_metric(metrics, name, is_list ? json_array_get(value, i) : value, fields, "value"))
            return false;
    }
    return true;
}

/* Joins `value` and `metrics`. */
static bool read_metrics(const struct fields *fields, const struct goals *goals, json_t **joined)
{
    json_t *value = json_object_get(fields->object, "value"), *given = field(fields, "metrics");
    if (given && (!json_is_object(given) || json_object_size(given) > MOST_METRICS))
        return field_fail(fields, "metrics", "expected an object of up to %d numbers by name",
                          MOST_METRICS);
    AUTO_JSON json_t *metrics = json_object();
    const char *name;
    json_t *member;
    json_object_foreach (given, name, member)
        if (!add_metric(metrics, name, member, fields, "metrics"))
            return false;
    if (value && !add_value(metrics, goals, value, fields))
        return false;
    *joined = value || given ? json_incref(metrics) : nullptr;
    return true;
}

bool telling_read(const struct fields *fields, const struct goals *goals, struct telling *telling)
{
    *telling = (struct telling){.step = NAN, .seconds = NAN};
    if (!field_number(fields, "step", &telling->step) ||
        !field_number(fields, "seconds", &telling->seconds) ||
        !field_bool(fields, "pruned", &telling->pruned) ||
        !field_string(fields, "error", &telling->error))
        return false;
    if (telling->step < 0 || telling->seconds < 0)
        return field_fail(fields, telling->step < 0 ? "step" : "seconds", "must be at least 0");
    return read_metrics(fields, goals, &telling->metrics);
}

static void add_to_hash(uint64_t *hash, const char *text)
{
    for (; *text; text++)
        *hash = hash_mix(*hash, (unsigned char)*text);
}

/* The same for tellings that say the same, whatever the order of their metrics. Never 0. */
static int64_t fingerprint(const struct telling *telling)
{
    uint64_t sum = telling->pruned;
    add_to_hash(&sum, telling->error ? telling->error : "");
    const char *name;
    json_t *value;
    json_object_foreach (telling->metrics, name, value) {
        double number = json_number_or_nan(value);
        uint64_t hash;
        memcpy(&hash, &number, sizeof hash);
        add_to_hash(&hash, name);
        sum += hash;
    }
    return (int64_t)(sum >> 1 | 1);
}

static double next_step(const struct trial *trial)
{
    return isnan(trial->step) ? 1 : trial->step + 1;
}

bool telling_conclude(struct change *change, struct trial *trial, const struct telling *telling,
                      const struct fields *fields)
{
    const struct goals *goals = &change->spec->goals;
    struct report last = {isnan(telling->step) ? trial->step : telling->step, telling->metrics,
                          nullptr};
    pruning_reduce(change, trial, last.metrics ? &last : nullptr);
    trial->seconds = telling->seconds;
    trial->told = fingerprint(telling);

    struct goals needed = *goals;
    needed.constraint_count = telling->may_lack_constraints ? 0 : goals->constraint_count;
    const char *absent = goals_missing(&needed, trial->metrics, false);
    const char *unusable = goals_missing(goals, trial->metrics, true);
    bool is_nan = unusable && json_object_get(trial->metrics, unusable);
    if (telling->error)
        trial->error = xasprintf("%.*s", LONGEST_ERROR, telling->error);
    else if (is_nan && !telling->pruned)
        trial->error = xasprintf("%s was NaN or infinite", unusable);
    else if (absent && !telling->pruned)
        return trial->metrics
                   ? field_fail(fields, "metrics", "%s is missing, which the study needs", absent)
                   : field_fail(fields, "value", "give a \"value\", \"metrics\" or an \"error\"");
    change_save_trial(change, trial,
                      trial->error      ? TRIAL_FAILED
                      : telling->pruned ? TRIAL_PRUNED
                                        : TRIAL_COMPLETE);
    return true;
}

static bool fail_not_running(const struct trial *trial, struct error *error)
{
    return fail_as(error, ERROR_CONFLICT, "trial %" PRId64 " is %s%s%s", trial->number,
                   trial_state_names[trial->state],
                   trial->told    ? ", and was told something else"
                   : trial->error ? ": "
                                  : "",
                   !trial->told && trial->error ? trial->error : "");
}

static struct trial *asked_trial(struct change *change, const struct fields *params)
{
    if (!spec_runs_trials(change->spec))
        return change_trial(change, params);
    fail_as(params->error, ERROR_CONFLICT,
            "the daemon runs this study's trials; to record other results, use trial.add or hpsctl "
            "import");
    return nullptr;
}

static bool reply_with(struct change *change, const struct trial *trial)
{
    change->result = view_trial(change->study->daemon, &change->spec->goals, trial);
    return true;
}

static bool tell(struct change *change, const struct fields *params)
{
    struct telling telling;
    struct trial *trial = asked_trial(change, params);
    if (!trial || !telling_read(params, &change->spec->goals, &telling))
        return false;
    AUTO_JSON json_t *metrics = telling.metrics;
    if (trial->state == TRIAL_RUNNING)
        return telling_conclude(change, trial, &telling, params) && reply_with(change, trial);
    bool is_harmless =
        trial->told ? trial->told == fingerprint(&telling) : trial->state == TRIAL_PRUNED;
    return is_harmless ? reply_with(change, trial) : fail_not_running(trial, params->error);
}

static bool report(struct change *change, const struct fields *params)
{
    const struct goals *goals = &change->spec->goals;
    struct telling telling;
    struct trial *trial = asked_trial(change, params);
    if (!trial || !telling_read(params, goals, &telling))
        return false;
    AUTO_JSON json_t *metrics = telling.metrics;
    for (size_t i = 0; i < goals->objective_count; i++)
        if (!json_object_get(metrics, goals->objectives[i].metric))
            return field_fail(params, "value", "give it, or \"metrics\" with %s",
                              goals->objectives[i].metric);
    if (trial->state == TRIAL_QUEUED || trial->state == TRIAL_COMPLETE)
        return fail_not_running(trial, params->error);

    bool is_repeat = telling.step == trial->step && json_same(metrics, trial->metrics);
    if (trial->state == TRIAL_RUNNING && !is_repeat) {
        struct report report = {isnan(telling.step) ? next_step(trial) : telling.step, metrics,
                                nullptr};
        bool should_stop = pruning_report(change, trial, &report);
        if (should_stop)
            pruning_reduce(change, trial, nullptr);
        change_save_trial(change, trial, should_stop ? TRIAL_PRUNED : TRIAL_RUNNING);
    }
    change->result = xasprintf("{\"stop\":%s}", trial->state == TRIAL_RUNNING ? "false" : "true");
    return true;
}

/* The worker is alive, even if what it says cannot be stored for now. */
static bool hear(struct call *call, method_change *change)
{
    const json_t *number = field(&call->params, "trial");
    struct live_trial *trial = json_is_integer(number)
                                   ? live_find(&call->study->live, json_integer_value(number))
                                   : nullptr;
    if (trial)
        trial->heard = clock_steady();
    method_run_change(call, change);
    return true;
}

bool api_trial_report(struct call *call)
{
    return hear(call, report);
}

bool api_trial_tell(struct call *call)
{
    return hear(call, tell);
}

bool api_trial_kill(struct change *change, const struct fields *params)
{
    struct trial *trial = change_trial(change, params);
    if (!trial)
        return false;
    if (!trial_is_finished(trial->state))
        change_save_trial(change, trial, TRIAL_CANCELLED);
    return trial->state == TRIAL_CANCELLED
               ? reply_with(change, trial)
               : fail_as(params->error, ERROR_CONFLICT, "trial %" PRId64 " is %s already",
                         trial->number, trial_state_names[trial->state]);
}
