#include "client/sheet_outcome.h"

#include "client/cell.h"
#include "client/glob.h"
#include "core/clock.h"
#include "core/fields.h"
#include "core/memory.h"
#include "core/suggest.h"

#include <math.h>
#include <string.h>

/* Ours, and those of Optuna, MLflow, Weights & Biases and people. */
static const char *const state_patterns[TRIAL_STATES] = {
    [TRIAL_QUEUED] = "@(queued|waiting|scheduled|pending)",
    [TRIAL_RUNNING] = "running",
    [TRIAL_COMPLETE] = "@(complete?(d)|infeasible|finished|done|ok|success)",
    [TRIAL_PRUNED] = "pruned",
    [TRIAL_FAILED] = "@(fail?(ed)|crashed|error)",
    [TRIAL_CANCELLED] = "@(cancel?(l)ed|killed)",
};

/* NaN is a result, that of a run which failed. A dash or a question mark is none. */
static bool holds_result(const struct sheet_row *row, int column)
{
    return *row_cell(row, column) && row_number(row, column, &(double){0}) != CELL_PLACEHOLDER;
}

/* A row that lacks an objective and has no error is a plan. As a failure it would teach the sampler
 * to avoid values that nobody has tried. */
static enum trial_state implied_state(const struct sheet_row *row)
{
    for (size_t i = 0; i < row->columns->count; i++)
        if (row->columns->roles[i] == ROLE_OBJECTIVE && !holds_result(row, (int)i))
            return row_is_blank(row, row->columns->error) ? TRIAL_QUEUED : TRIAL_FAILED;
    return TRIAL_COMPLETE;
}

bool sheet_outcome_state(const struct sheet_row *row, enum trial_state *state, struct error *error)
{
    const char *cell = row_cell(row, row->columns->state);
    if (row_is_blank(row, row->columns->state)) {
        *state = implied_state(row);
        return true;
    }
    if (strncasecmp(cell, "TrialState.", strlen("TrialState.")) == 0)
        cell += strlen("TrialState.");
    for (*state = 0; *state < TRIAL_STATES; ++*state)
        if (matches_any_case(state_patterns[*state], cell))
            return true;
    return fail_unknown(error, "state", cell, trial_state_names, TRIAL_STATES);
}

/* A count stays whole, so that it is exported as it came. */
static json_t *metric_to_json(const char *cell, double number)
{
    bool is_count = !cell[strspn(cell, "-0123456789")] && fabs(number) <= LARGEST_INTEGER;
    return is_count ? json_integer((json_int_t)number) : json_finite(number);
}

static json_t *read_metrics(struct sheet_row *row, enum trial_state state, json_t *leftovers,
                            struct error *error)
{
    AUTO_JSON json_t *metrics = json_object();
    for (size_t i = 0; i < row->columns->count; i++) {
        const char *name = row->columns->metrics[i];
        double number;
        if (!name)
            continue;
        enum cell_kind kind = row_number(row, (int)i, &number);
        enum role role = row->columns->roles[i];
        if (role && kind == CELL_WORD) {
            fail(error, "%s: expected a number, got \"%.80s\"", name, row->cells[i]);
            return nullptr;
        }
        /* A constraint that was not measured, or came after the trial, makes no failure of it. */
        bool is_unmeasured =
            role == ROLE_CONSTRAINT && state == TRIAL_COMPLETE &&
            (row->is_exported ? row_is_blank(row, (int)i) : !holds_result(row, (int)i));
        if (is_unmeasured)
            row_remark(row, name,
                       "Kept trials without %s, as on line %zu; they do not meet its constraint",
                       name, row->line);
        bool is_needed = role && state == TRIAL_COMPLETE && !is_unmeasured;
        if (is_needed || (isfinite(number) && !json_object_get(metrics, name)))
            json_object_set_new(metrics, name, metric_to_json(row->cells[i], number));
        const char *title = row->table->names[i];
        if (kind == CELL_WORD && (int)i != row->columns->error)
            row_remark(row, title,
                       "Left out the text in column \"%s\", which is no parameter of the study",
                       title);
    }
    const char *key;
    json_t *value;
    json_object_foreach (leftovers, key, value)
        if (json_is_number(value) && !json_object_get(metrics, key))
            json_object_set(metrics, key, value);
    return json_incref(metrics);
}

/* A number of seconds, a clock's "1:02.5" or "0:01:02", or pandas's "0 days 00:01:02.5". */
static double read_seconds(struct sheet_row *row)
{
    int column = row->columns->seconds;
    const char *cell = row_cell(row, column), *days_end = strstr(cell, "day");
    double seconds = 0;
    if (!strchr(cell, ':')) {
        if (row_number(row, column, &seconds) == CELL_WORD)
            row_remark(
                row, row->table->names[column],
                "Left out durations that are not seconds or H:MM:SS, as on line %zu: \"%.80s\"",
                row->line, cell);
        return seconds;
    }
    AUTO_FREE char *clock = xstrdup(days_end ? days_end + strcspn(days_end, "0123456789") : cell);
    for (char *rest = clock; rest;)
        seconds = 60 * seconds + strtod(strsep(&rest, ":"), nullptr);
    return clock_round((days_end ? strtod(cell, nullptr) * 86400 : 0) + seconds);
}

json_t *sheet_outcome_read(struct sheet_row *row, enum trial_state state, json_t *leftovers,
                           struct error *error)
{
    json_t *metrics = read_metrics(row, state, leftovers, error);
    if (!metrics)
        return nullptr;
    json_t *trial = json_pack("{so}", "metrics", metrics);
    const char *cause = cell_text(row_cell(row, row->columns->error));
    double seconds = read_seconds(row), step;
    row_number(row, row->columns->step, &step);
    if (state == TRIAL_FAILED)
        json_object_set_new(trial, "error", json_lossy(*cause ? cause : "imported as failed"));
    if (state == TRIAL_PRUNED)
        json_object_set_new(trial, "pruned", json_true());
    if (seconds >= 0 && isfinite(seconds))
        json_object_set_new(trial, "seconds", json_real(seconds));
    if (step >= 0 && isfinite(step))
        json_object_set_new(trial, "step", json_real(step));
    return trial;
}
