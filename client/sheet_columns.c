/* Each column is claimed once, the surest titles first. So a parameter may be called "value" or
 * "step", and still leave "params.value" and "value" to mean what they do in an export. The order
 * of the columns means nothing. */
#include "client/sheet_columns.h"

#include "client/cell.h"
#include "client/glob.h"
#include "core/memory.h"
#include "core/suggest.h"

#include <stdarg.h>
#include <string.h>

/* Titles that name no metric. In our own export any name does, whatever it means to others. */
static const char nameless[] = "@(|unnamed:*)";
static const char bookkeeping[] = "@(number|index|datetime[ _]*|system[ _]attrs[ _]!(constraints))";

struct search {
    const struct table *table;
    bool *claimed, *has_unit;
    const char *rivals[2]; /* titles of two columns that would hold the same */
};

/* How closely a column's title must resemble the one that is sought. */
enum fit { EXACT, LOOSE, WITH_UNIT, WITH_SECONDS };

static bool fits(const char *name, const char *title, enum fit fit)
{
    /* With a digit, as in "lr (log10)" or "loss (x100)", it is a scale that changes the values. */
    static const char *const units[] = {[WITH_UNIT] = "[[(]+([!][()0-9])[])]",
                                        [WITH_SECONDS] = "[[(]s?(ec?(ond)?(s))[])]"};
    if (fit == EXACT)
        return cell_spells(name, title);
    if (fit == LOOSE)
        return table_compare_names(name, title) == 0;
    const char *unit = strpbrk(name, "[(");
    if (!unit || !matches_any_case(units[fit], unit))
        return false;
    AUTO_FREE char *bare = xasprintf("%.*s", (int)(unit - name), name);
    return table_compare_names(bare, title) == 0;
}

static int find(struct search *search, const char *title, enum fit fit)
{
    int found = NO_COLUMN;
    for (size_t i = 0; i < search->table->columns; i++) {
        if (search->claimed[i] || !fits(search->table->names[i], title, fit))
            continue;
        if (found != NO_COLUMN) {
            search->rivals[0] = search->table->names[found];
            search->rivals[1] = search->table->names[i];
        }
        found = (int)i;
    }
    return found;
}

/* Unless `*column` is known already, claims the one with this title. */
PRINTF_LIKE(4)
static void claim(struct search *search, int *column, enum fit fit, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *title = xvasprintf(format, arguments);
    va_end(arguments);
    if (*column != NO_COLUMN || (*column = find(search, title, fit)) == NO_COLUMN)
        return;
    search->claimed[*column] = true;
    search->has_unit[*column] = fit == WITH_UNIT;
}

static void claim_goal(struct search *search, const struct goals *goals, size_t index, int *column,
                       enum fit fit)
{
    const char *metric = goals_metric(goals, index);
    claim(search, column, fit, "metrics.%s", metric);
    claim(search, column, fit, "%s", metric);
    claim(search, column, fit, "value%s_%s", goals->objective_count > 1 ? "s" : "", metric);
    if (index < goals->objective_count && goals->objective_count > 1)
        claim(search, column, fit, "values_%zu", index);
    claim(search, column, fit, "user_attrs_%s", metric);
}

static void claim_named(struct search *search, const struct spec *spec, int *parameters, int *goals,
                        enum fit fit)
{
    const struct space *space = spec->space;
    for (size_t i = 0; i < space->count; i++) {
        claim(search, &parameters[i], fit, "params.%s", space->names[i]);
        claim(search, &parameters[i], fit, "params_%s", space->names[i]);
    }
    for (size_t i = 0; i < goals_count(&spec->goals); i++)
        claim_goal(search, &spec->goals, i, &goals[i], fit);
    for (size_t i = 0; i < space->count; i++)
        claim(search, &parameters[i], fit, "%s", space->names[i]);
}

static void claim_own(struct search *search, struct sheet_columns *columns, enum fit fit)
{
    claim(search, &columns->trial, fit, "trial");
    claim(search, &columns->state, fit, "state");
    claim(search, &columns->state, fit, "status");
    claim(search, &columns->seconds, fit, "seconds");
    claim(search, &columns->seconds, fit, "duration");
    claim(search, &columns->step, fit, "step");
    claim(search, &columns->error, fit, "error");
    claim(search, &columns->error, fit, "system_attrs_fail_reason");
}

static bool fail_without(const struct table *table, const char *what, const char *name,
                         struct error *error)
{
    const char *nearest = nearest_name(name, table->names, table->columns);
    fail(error, "no column holds the %s \"%s\"", what, name);
    if (nearest)
        fail(error, "%s; did you mean \"%s\"?", error->message, nearest);
    else
        fail(error, "%s; give that title to the column that does", error->message);
    return table_blame_encoding(table->names, table->columns, error);
}

static bool name_goals(struct sheet_columns *columns, const struct goals *goals, const int *found,
                       const struct table *table, struct error *error)
{
    for (size_t i = 0; i < goals_count(goals); i++) {
        const char *metric = goals_metric(goals, i);
        bool is_named = false;
        for (size_t earlier = 0; earlier < i; earlier++)
            is_named |= strcmp(goals_metric(goals, earlier), metric) == 0;
        if (is_named)
            continue;
        if (found[i] == NO_COLUMN)
            return fail_without(table, "metric", metric, error);
        columns->metrics[found[i]] = xstrdup(metric);
        columns->roles[found[i]] = i < goals->objective_count ? ROLE_OBJECTIVE : ROLE_CONSTRAINT;
    }
    return true;
}

static bool name_parameters(struct sheet_columns *columns, const struct space *space,
                            const struct table *table, struct error *error)
{
    for (size_t i = 0; i < space->count; i++) {
        if (columns->parameters[i] != NO_COLUMN)
            columns->parameter_in[columns->parameters[i]] = &space->parameters[i];
        else if (!space->parameters[i].condition_count)
            return fail_without(table, "parameter", space->names[i], error);
    }
    return true;
}

static bool is_export(const struct table *table)
{
    static const char *const titles[] = {"trial", "state", "seconds", "step", "error"};
    bool has_all = true;
    for (size_t i = 0; has_all && i < COUNT(titles); i++) {
        has_all = false;
        for (size_t column = 0; column < table->columns; column++)
            has_all |= table_compare_names(table->names[column], titles[i]) == 0;
    }
    return has_all;
}

static char *name_in_title(const char *title, bool is_ours)
{
    if (matches_any_case("@(metrics|params).*", title))
        title = strchr(title, '.') + 1;
    else if (!is_ours && matches_any_case("user[ _]attrs[ _]?*", title))
        title += strlen("user_attrs_");
    AUTO_JSON json_t *name = json_lossy(cell_text(title));
    return xstrdup(json_string_value(name));
}

/* What is left over is kept as further metrics, but a parameter must not pass for one. */
static bool name_the_rest(struct sheet_columns *columns, const struct search *search,
                          const struct space *space, struct error *error)
{
    bool is_ours = columns->is_export;
    for (size_t i = 0; i < columns->count; i++) {
        const char *title = search->table->names[i];
        /* Somebody else's "error" is as likely to hold numbers as reasons. */
        bool is_taken = search->claimed[i] && (is_ours || (int)i != columns->error);
        if (is_taken || matches_any_case(nameless, title) ||
            (!is_ours && matches_any_case(bookkeeping, title)))
            continue;
        if (!matches_any_case(is_ours ? "params.*" : "params[._]*", title)) {
            columns->metrics[i] = name_in_title(title, is_ours);
        } else if (is_ours) {
            columns->former[i] = name_in_title(title, is_ours);
        } else {
            fail_unknown(error, "parameter", title + strlen("params_"), space->names, space->count);
            return fail_within(error, "column %s", title);
        }
    }
    return true;
}

static int *no_columns(size_t count)
{
    int *columns = NEW(int, count);
    for (size_t i = 0; i < count; i++)
        columns[i] = NO_COLUMN;
    return columns;
}

bool sheet_columns_find(struct sheet_columns *columns, const struct spec *spec,
                        const struct table *table, struct error *error)
{
    *columns = (struct sheet_columns){.parameters = no_columns(spec->space->count),
                                      .parameter_in = NEW(const struct parameter *, table->columns),
                                      .metrics = NEW(char *, table->columns),
                                      .roles = NEW(enum role, table->columns),
                                      .former = NEW(char *, table->columns),
                                      .has_unit = NEW(bool, table->columns),
                                      .count = table->columns};
    columns->trial = columns->state = columns->seconds = columns->feasible = NO_COLUMN;
    columns->step = columns->error = columns->other = NO_COLUMN;
    if (!table->names)
        return fail(error, "the first row must name the columns");
    AUTO_FREE bool *claimed = NEW(bool, table->columns);
    AUTO_FREE int *goals = no_columns(goals_count(&spec->goals));
    struct search search = {.table = table, .claimed = claimed, .has_unit = columns->has_unit};
    claim_named(&search, spec, columns->parameters, goals, EXACT);
    claim_named(&search, spec, columns->parameters, goals, LOOSE);
    if (spec->goals.objective_count == 1)
        claim(&search, &goals[0], LOOSE, "value");
    columns->is_export = is_export(table);
    if (columns->is_export) {
        claim(&search, &columns->other, EXACT, "other");
        claim(&search, &columns->feasible, EXACT, "feasible");
    }
    claim_own(&search, columns, EXACT);
    claim_own(&search, columns, LOOSE);
    claim_named(&search, spec, columns->parameters, goals, WITH_UNIT);
    if (spec->goals.objective_count == 1)
        claim(&search, &goals[0], WITH_UNIT, "value");
    claim(&search, &columns->seconds, WITH_SECONDS, "seconds");
    claim(&search, &columns->seconds, WITH_SECONDS, "duration");
    if (search.rivals[0])
        return fail(error, "two columns are named alike, \"%s\" and \"%s\"; rename or remove one",
                    search.rivals[0], search.rivals[1]);
    return name_goals(columns, &spec->goals, goals, table, error) &&
           name_parameters(columns, spec->space, table, error) &&
           name_the_rest(columns, &search, spec->space, error);
}

void sheet_columns_clear(struct sheet_columns *columns)
{
    for (size_t i = 0; i < columns->count; i++) {
        free(columns->metrics[i]);
        free(columns->former[i]);
    }
    free(columns->former);
    free(columns->has_unit);
    free(columns->metrics);
    free(columns->roles);
    free(columns->parameter_in);
    free(columns->parameters);
}
