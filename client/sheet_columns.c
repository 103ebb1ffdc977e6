/* Each column is claimed once, the surest titles first. So a parameter may be called "value" or
 * "step", and still leave "params.value" and "value" to mean what they do in an export. The order
 * of the columns means nothing. */
#include "client/sheet_columns.h"

#include "client/cell.h"
#include "core/memory.h"
#include "core/suggest.h"

#include <fnmatch.h>
#include <stdarg.h>
#include <string.h>

/* Titles that name no metric. In our own export any name does, whatever it means to others. */
static const char nameless[] = "@(|unnamed:*)";
static const char bookkeeping[] = "@(number|index|datetime_*|system_attrs_!(constraints))";

struct search {
    const struct table *table;
    bool *claimed;
    const char *twice; /* a title that two columns have */
};

static int find(struct search *search, const char *title, bool exactly)
{
    int found = NO_COLUMN;
    for (size_t i = 0; i < search->table->columns; i++) {
        const char *name = search->table->names[i];
        if (search->claimed[i] ||
            !(exactly ? cell_spells(name, title) : table_compare_names(name, title) == 0))
            continue;
        if (found != NO_COLUMN)
            search->twice = name;
        found = (int)i;
    }
    return found;
}

/* Unless `*column` is known already, claims the one with this title. */
static PRINTF_LIKE(4) void claim(struct search *search, int *column, bool exactly,
                                 const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *title = xvasprintf(format, arguments);
    va_end(arguments);
    if (*column == NO_COLUMN && (*column = find(search, title, exactly)) != NO_COLUMN)
        search->claimed[*column] = true;
}

static void claim_goal(struct search *search, const struct goals *goals, size_t index, int *column,
                       bool exactly)
{
    const char *metric = goals_metric(goals, index);
    claim(search, column, exactly, "metrics.%s", metric);
    claim(search, column, exactly, "%s", metric);
    claim(search, column, exactly, "value%s_%s", goals->objective_count > 1 ? "s" : "", metric);
    if (index < goals->objective_count && goals->objective_count > 1)
        claim(search, column, exactly, "values_%zu", index);
    claim(search, column, exactly, "user_attrs_%s", metric);
}

static void claim_named(struct search *search, const struct spec *spec, int *parameters, int *goals,
                        bool exactly)
{
    const struct space *space = spec->space;
    for (size_t i = 0; i < space->count; i++) {
        claim(search, &parameters[i], exactly, "params.%s", space->names[i]);
        claim(search, &parameters[i], exactly, "params_%s", space->names[i]);
    }
    for (size_t i = 0; i < goals_count(&spec->goals); i++)
        claim_goal(search, &spec->goals, i, &goals[i], exactly);
    for (size_t i = 0; i < space->count; i++)
        claim(search, &parameters[i], exactly, "%s", space->names[i]);
}

static void claim_own(struct search *search, struct sheet_columns *columns, bool exactly)
{
    claim(search, &columns->trial, exactly, "trial");
    claim(search, &columns->state, exactly, "state");
    claim(search, &columns->state, exactly, "status");
    claim(search, &columns->seconds, exactly, "seconds");
    claim(search, &columns->seconds, exactly, "duration");
    claim(search, &columns->step, exactly, "step");
    claim(search, &columns->error, exactly, "error");
    claim(search, &columns->error, exactly, "system_attrs_fail_reason");
}

static bool fail_without(const struct table *table, const char *what, const char *name,
                         struct error *error)
{
    const char *nearest = nearest_name(name, table->names, table->columns);
    fail(error, "no column holds the %s \"%s\"", what, name);
    if (nearest)
        return fail(error, "%s; did you mean \"%s\"?", error->message, nearest);
    return fail(error, "%s; give that title to the column that does", error->message);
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

static bool matches(const char *pattern, const char *title)
{
    return fnmatch(pattern, title, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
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
    if (matches("@(metrics|params).*", title))
        title = strchr(title, '.') + 1;
    else if (!is_ours && matches("user[ _]attrs[ _]?*", title))
        title += strlen("user_attrs_");
    AUTO_JSON json_t *name = json_lossy(cell_text(title));
    return xstrdup(json_string_value(name));
}

/* What is left over is kept as further metrics, but a parameter must not pass for one. */
static bool name_the_rest(struct sheet_columns *columns, const struct search *search,
                          const struct space *space, struct error *error)
{
    for (size_t i = 0; i < space->count; i++)
        if (columns->parameters[i] == NO_COLUMN && !space->parameters[i].condition_count)
            return fail_without(search->table, "parameter", space->names[i], error);
    bool is_ours = columns->is_export;
    for (size_t i = 0; i < columns->count; i++) {
        const char *title = search->table->names[i];
        /* Somebody else's "error" is as likely to hold numbers as reasons. */
        bool is_taken = search->claimed[i] && (is_ours || (int)i != columns->error);
        if (is_taken || matches(nameless, title) || (!is_ours && matches(bookkeeping, title)))
            continue;
        if (!matches(is_ours ? "params.*" : "params[._]*", title)) {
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
                                      .metrics = NEW(char *, table->columns),
                                      .roles = NEW(enum role, table->columns),
                                      .former = NEW(char *, table->columns),
                                      .count = table->columns};
    columns->trial = columns->state = columns->seconds = columns->feasible = NO_COLUMN;
    columns->step = columns->error = columns->other = NO_COLUMN;
    if (!table->names)
        return fail(error, "the first row must name the columns");
    AUTO_FREE bool *claimed = NEW(bool, table->columns);
    AUTO_FREE int *goals = no_columns(goals_count(&spec->goals));
    struct search search = {.table = table, .claimed = claimed};
    claim_named(&search, spec, columns->parameters, goals, true);
    claim_named(&search, spec, columns->parameters, goals, false);
    if (spec->goals.objective_count == 1)
        claim(&search, &goals[0], false, "value");
    columns->is_export = is_export(table);
    if (columns->is_export) {
        claim(&search, &columns->other, true, "other");
        claim(&search, &columns->feasible, true, "feasible");
    }
    claim_own(&search, columns, true);
    claim_own(&search, columns, false);
    if (search.twice)
        return fail(error, "two columns are named \"%s\"; rename or remove one", search.twice);
    return name_goals(columns, &spec->goals, goals, table, error) &&
           name_the_rest(columns, &search, spec->space, error);
}

void sheet_columns_clear(struct sheet_columns *columns)
{
    for (size_t i = 0; i < columns->count; i++) {
        free(columns->metrics[i]);
        free(columns->former[i]);
    }
    free(columns->former);
    free(columns->metrics);
    free(columns->roles);
    free(columns->parameters);
}
