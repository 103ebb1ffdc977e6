#include "client/sheet.h"

#include "client/cell.h"
#include "client/sheet_columns.h"
#include "client/summary_rows.h"
#include "client/terminal.h"
#include "core/clock.h"
#include "core/fields.h"
#include "core/memory.h"
#include "core/suggest.h"
#include "core/trial.h"

#include <fnmatch.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>

struct sheet {
    const struct spec *spec;
    const struct table *table;
    struct sheet_columns columns;
    bool *is_summary;   /* for each row */
    const char **cells; /* of the row being read */
    size_t line;        /* of that row */
    bool is_exported;   /* by hpsctl, and not added to its file later */
    double *point;
    json_t *remarks; /* for the user, the first about each parameter or column */
};

/* Ours, and those of Optuna, MLflow, Weights & Biases and people. */
static const char *const state_patterns[TRIAL_STATES] = {
    [TRIAL_QUEUED] = "@(queued|waiting|scheduled|pending)",
    [TRIAL_RUNNING] = "running",
    [TRIAL_COMPLETE] = "@(complete?(d)|infeasible|finished|done|ok|success)",
    [TRIAL_PRUNED] = "pruned",
    [TRIAL_FAILED] = "@(fail?(ed)|crashed|error)",
    [TRIAL_CANCELLED] = "@(cancel?(l)ed|killed)",
};

struct sheet *sheet_create(const struct spec *spec, const struct table *table, struct error *error)
{
    struct sheet *sheet = NEW(struct sheet, 1);
    *sheet = (struct sheet){.spec = spec,
                            .table = table,
                            .is_summary = NEW(bool, table->rows),
                            .cells = NEW(const char *, table->columns),
                            .point = NEW(double, spec->space->count),
                            .remarks = json_object()};
    if (sheet_columns_find(&sheet->columns, spec, table, error) &&
        summary_rows_find(spec->space, table, &sheet->columns, sheet->is_summary, error))
        return sheet;
    sheet_destroy(sheet);
    return nullptr;
}

void sheet_destroy(struct sheet *sheet)
{
    if (!sheet)
        return;
    sheet_columns_clear(&sheet->columns);
    free(sheet->is_summary);
    free(sheet->cells);
    free(sheet->point);
    json_decref(sheet->remarks);
    free(sheet);
}

static const char *cell_in(const struct sheet *sheet, int column)
{
    return column == NO_COLUMN ? "" : sheet->cells[column];
}

PRINTF_LIKE(3)
static void remark(struct sheet *sheet, const char *subject, const char *format, ...)
{
    if (json_object_get(sheet->remarks, subject))
        return;
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *text = xvasprintf(format, arguments);
    va_end(arguments);
    json_object_set_new_nocheck(sheet->remarks, subject, json_lossy(text));
}

static enum cell_kind number_in(const struct sheet *sheet, int column, double *number)
{
    bool has_commas = column != NO_COLUMN && sheet->table->decimal_marks[column] == ',';
    return cell_read(cell_in(sheet, column), has_commas ? ',' : '.', number);
}

/* Where there is nothing, R writes NA, pandas nan or NaT, and people a dash. */
static bool is_blank(const struct sheet *sheet, int column)
{
    enum cell_kind kind = number_in(sheet, column, &(double){0});
    return kind == CELL_MISSING || kind == CELL_PLACEHOLDER;
}

/* NaN is a result, that of a run which failed. A dash or a question mark is none. */
static bool holds_result(const struct sheet *sheet, int column)
{
    return *cell_in(sheet, column) && number_in(sheet, column, &(double){0}) != CELL_PLACEHOLDER;
}

/* A row that lacks an objective and has no error is a plan. As a failure it would teach the sampler
 * to avoid values that nobody has tried. */
static enum trial_state implied_state(const struct sheet *sheet)
{
    for (size_t i = 0; i < sheet->columns.count; i++)
        if (sheet->columns.roles[i] == ROLE_OBJECTIVE && !holds_result(sheet, (int)i))
            return is_blank(sheet, sheet->columns.error) ? TRIAL_QUEUED : TRIAL_FAILED;
    return TRIAL_COMPLETE;
}

static bool read_state(const struct sheet *sheet, enum trial_state *state, struct error *error)
{
    const char *cell = cell_in(sheet, sheet->columns.state);
    if (is_blank(sheet, sheet->columns.state)) {
        *state = implied_state(sheet);
        return true;
    }
    if (strncasecmp(cell, "TrialState.", strlen("TrialState.")) == 0)
        cell += strlen("TrialState.");
    for (*state = 0; *state < TRIAL_STATES; ++*state)
        if (fnmatch(state_patterns[*state], cell, FNM_EXTMATCH | FNM_CASEFOLD) == 0)
            return true;
    return fail_unknown(error, "state", cell, trial_state_names, TRIAL_STATES);
}

static json_t *read_value(const struct sheet *sheet, size_t index, struct error *error)
{
    const struct parameter *parameter = &sheet->spec->space->parameters[index];
    int column = sheet->columns.parameters[index];
    double number;
    enum cell_kind kind = number_in(sheet, column, &number);
    json_t *value = cell_to_value(parameter, cell_in(sheet, column), number, error);
    if (value || kind == CELL_NUMBER || kind == CELL_WORD)
        return value;
    /* pandas writes None as an empty cell. */
    bool spells_null = sheet->is_exported && sheet->columns.feasible == NO_COLUMN;
    if (spells_null || !(value = cell_to_value(parameter, "null", NAN, error)))
        fail_as(error, ERROR_NOT_FOUND, "has no value");
    return value;
}

/* Our own export tells what was run, even if the space has changed since. Takes over `value`. */
static void keep_misfit(struct sheet *sheet, json_t *params, const char *name, json_t *value,
                        const char *why)
{
    json_object_set_new_nocheck(params, name, value);
    remark(sheet, name, "Kept trials that do not fit the study's space, as on line %zu: %s: %s",
           sheet->line, name, why);
}

static void keep_former_params(struct sheet *sheet, json_t *leftovers, json_t *params)
{
    static const char why[] = "no parameter of the study";
    const char *name;
    json_t *value;
    for (size_t i = 0; i < sheet->columns.count; i++)
        if (sheet->columns.former[i] && (value = cell_as_written(sheet->cells[i])))
            keep_misfit(sheet, params, sheet->columns.former[i], value, why);
    json_object_foreach (leftovers, name, value)
        if (!json_object_get(params, name))
            keep_misfit(sheet, params, name, json_incref(value), why);
}

/* Fails unless the value has a place on its axis. A number outside the range has one, and is worth
 * learning from. */
static bool place_value(struct sheet *sheet, size_t index, json_t *params, struct error *error)
{
    const struct parameter *parameter = &sheet->spec->space->parameters[index];
    double *place = &sheet->point[index];
    AUTO_JSON json_t *value = read_value(sheet, index, error);
    bool is_inside = value && parameter_from_json(parameter, value, place, error);
    if (!isnan(*place))
        json_object_set_new_nocheck(params, parameter->name,
                                    is_inside ? parameter_to_json(parameter, *place)
                                              : json_incref(value));
    return !isnan(*place);
}

/* In another's file, a cell for an inactive parameter cannot have mattered. */
static json_t *read_params(struct sheet *sheet, json_t *leftovers, struct error *error)
{
    const struct space *space = sheet->spec->space;
    AUTO_JSON json_t *params = json_object();
    for (size_t i = 0; i < space->count; i++) {
        const char *cell = cell_in(sheet, sheet->columns.parameters[i]);
        sheet->point[i] = NAN;
        bool is_active = space_is_active(space, i, sheet->point);
        bool has_value =
            !is_blank(sheet, sheet->columns.parameters[i]) || strcmp(cell, "null") == 0;
        if (is_active ? place_value(sheet, i, params, error) : !has_value)
            continue;
        if (sheet->is_exported) {
            keep_misfit(sheet, params, space->names[i], cell_as_written(cell),
                        is_active ? error->message : "its \"when\" does not hold");
        } else if (is_active) {
            fail_within(error, "%s", space->names[i]);
            return nullptr;
        }
    }
    if (sheet->is_exported)
        keep_former_params(sheet, leftovers, params);
    return json_incref(params);
}

/* A count stays whole, so that it is exported as it came. */
static json_t *metric_to_json(const char *cell, double number)
{
    bool is_count = !cell[strspn(cell, "-0123456789")] && fabs(number) <= LARGEST_INTEGER;
    return is_count ? json_integer((json_int_t)number) : json_finite(number);
}

static json_t *read_metrics(struct sheet *sheet, enum trial_state state, json_t *leftovers,
                            struct error *error)
{
    AUTO_JSON json_t *metrics = json_object();
    for (size_t i = 0; i < sheet->columns.count; i++) {
        const char *name = sheet->columns.metrics[i];
        double number;
        if (!name)
            continue;
        enum cell_kind kind = number_in(sheet, (int)i, &number);
        enum role role = sheet->columns.roles[i];
        if (role && kind == CELL_WORD) {
            fail(error, "%s: expected a number, got \"%.80s\"", name, sheet->cells[i]);
            return nullptr;
        }
        /* A constraint that was not measured, or came after the trial, makes no failure of it. */
        bool is_unmeasured =
            role == ROLE_CONSTRAINT && state == TRIAL_COMPLETE &&
            (sheet->is_exported ? is_blank(sheet, (int)i) : !holds_result(sheet, (int)i));
        if (is_unmeasured)
            remark(sheet, name,
                   "Kept trials without %s, as on line %zu; they do not meet its constraint", name,
                   sheet->line);
        bool is_needed = role && state == TRIAL_COMPLETE && !is_unmeasured;
        if (is_needed || (isfinite(number) && !json_object_get(metrics, name)))
            json_object_set_new(metrics, name, metric_to_json(sheet->cells[i], number));
        const char *title = sheet->table->names[i];
        if (kind == CELL_WORD && (int)i != sheet->columns.error)
            remark(sheet, title,
                   "Left out the text in column \"%s\", which is no parameter of the study", title);
    }
    const char *key;
    json_t *value;
    json_object_foreach (leftovers, key, value)
        if (json_is_number(value) && !json_object_get(metrics, key))
            json_object_set(metrics, key, value);
    return json_incref(metrics);
}

/* A number of seconds, a clock's "1:02.5" or "0:01:02", or pandas's "0 days 00:01:02.5". */
static double read_seconds(struct sheet *sheet)
{
    int column = sheet->columns.seconds;
    const char *cell = cell_in(sheet, column), *days_end = strstr(cell, "day");
    double seconds = 0;
    if (!strchr(cell, ':')) {
        if (number_in(sheet, column, &seconds) == CELL_WORD)
            remark(sheet, sheet->table->names[column],
                   "Left out durations that are not seconds or H:MM:SS, as on line %zu: \"%.80s\"",
                   sheet->line, cell);
        return seconds;
    }
    AUTO_FREE char *clock = xstrdup(days_end ? days_end + strcspn(days_end, "0123456789") : cell);
    for (char *rest = clock; rest;)
        seconds = 60 * seconds + strtod(strsep(&rest, ":"), nullptr);
    return clock_round((days_end ? strtod(cell, nullptr) * 86400 : 0) + seconds);
}

static void add_outcome(struct sheet *sheet, enum trial_state state, json_t *metrics, json_t *trial)
{
    const char *cause = cell_text(cell_in(sheet, sheet->columns.error));
    double seconds = read_seconds(sheet), step;
    number_in(sheet, sheet->columns.step, &step);
    if (state == TRIAL_FAILED)
        json_object_set_new(trial, "error", json_lossy(*cause ? cause : "imported as failed"));
    json_object_set(trial, "metrics", metrics);
    if (state == TRIAL_PRUNED)
        json_object_set_new(trial, "pruned", json_true());
    if (seconds >= 0 && isfinite(seconds))
        json_object_set_new(trial, "seconds", json_real(seconds));
    if (step >= 0 && isfinite(step))
        json_object_set_new(trial, "step", json_real(step));
}

bool sheet_is_summary(const struct sheet *sheet, size_t row)
{
    return sheet->is_summary[row];
}

json_t *sheet_read_row(struct sheet *sheet, size_t row, struct error *error)
{
    table_row(sheet->table, row, sheet->cells);
    sheet->line = table_line(sheet->table, row);
    sheet->is_exported = sheet->columns.is_export && !is_blank(sheet, sheet->columns.state);
    enum trial_state state;
    if (!read_state(sheet, &state, error))
        return nullptr;
    if (!trial_is_finished(state) || state == TRIAL_CANCELLED)
        return json_null();
    /* A long export keeps here what had no column. */
    const char *leftovers = cell_in(sheet, sheet->columns.other);
    AUTO_JSON json_t *other = *leftovers ? json_loads(leftovers, 0, nullptr) : nullptr;
    AUTO_JSON json_t *params = read_params(sheet, json_object_get(other, "params"), error);
    /* Optuna records a trial that stopped before all its values were chosen. */
    if (!params && error->kind == ERROR_NOT_FOUND && state != TRIAL_COMPLETE)
        return json_null();
    if (!params) {
        error->kind = ERROR_INVALID;
        return nullptr;
    }
    AUTO_JSON json_t *metrics =
        read_metrics(sheet, state, json_object_get(other, "metrics"), error);
    if (!metrics)
        return nullptr;
    json_t *trial = json_pack("{sO}", "params", params);
    add_outcome(sheet, state, metrics, trial);
    return trial;
}

double sheet_row_trial(const struct sheet *sheet)
{
    double number;
    number_in(sheet, sheet->is_exported ? sheet->columns.trial : NO_COLUMN, &number);
    return number;
}

void sheet_say_remarks(const struct sheet *sheet)
{
    const char *subject;
    json_t *text;
    json_object_foreach (sheet->remarks, subject, text)
        say("%s\n", json_string_value(text));
    for (size_t i = 0; i < sheet->columns.count; i++)
        if (sheet->columns.has_unit[i])
            say("Took the brackets in \"%s\" for a unit, and converted nothing\n",
                sheet->table->names[i]);
    for (size_t row = 0; row < sheet->table->rows; row++)
        if (sheet->is_summary[row])
            say("Skipped line %zu, a summary of other rows\n", table_line(sheet->table, row));
}

size_t sheet_row_size(const struct sheet *sheet)
{
    size_t size = strlen("{\"params\":{},\"metrics\":{}},");
    for (size_t i = 0; i < sheet->table->columns; i++)
        size += strlen(sheet->table->names[i]) + strlen("\"\":,") + strlen(sheet->cells[i]);
    return size;
}
