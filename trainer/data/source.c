#include "trainer/data/source.h"

#include "core/gzip.h"
#include "core/memory.h"
#include "core/suggest.h"
#include "core/table.h"
#include "core/table/byte_order_mark.h"
#include "trainer/data/formats.h"

#include <float.h>
#include <math.h>
#include <string.h>

static const struct format {
    bool (*recognize)(const char *content, size_t size);
    struct source *(*parse)(char *content, size_t size, struct error *error);
} formats[] = {
    {npy_recognize, npy_parse},
    {idx_recognize, idx_parse},
    {libsvm_recognize, libsvm_parse},
};

static bool check_size(const struct source *source, struct error *error)
{
    if (!source->rows)
        return fail(error, "there are no rows of data");
    if (source->rows > MOST_ROWS || source->columns > MOST_COLUMNS)
        return fail(error, "the limits are %d rows and %d columns", MOST_ROWS, MOST_COLUMNS);
    return true;
}

static struct source *parse(char *content, size_t size, const struct table_precedent *precedent,
                            struct error *error)
{
    if (!byte_order_mark_remove(&content, &size, error)) {
        free(content);
        return nullptr;
    }
    for (size_t i = 0; i < COUNT(formats); i++)
        if (formats[i].recognize(content, size))
            return formats[i].parse(content, size, error);
    return delimited_parse(content, size, precedent, error);
}

struct source *source_read(const char *path, const struct table_precedent *precedent,
                           struct error *error)
{
    size_t size;
    char *content = gzip_read(path, &size, error);
    if (!content)
        return nullptr;
    struct source *source = parse(content, size, precedent, error);
    if (!source || !check_size(source, error)) {
        source_destroy(source);
        fail_within(error, "%s", path);
        return nullptr;
    }
    source->name = xstrdup(path);
    if (source->labels)
        source->labels->name = xstrdup(path);
    return source;
}

void source_destroy(struct source *source)
{
    if (!source)
        return;
    source_destroy(source->labels);
    source->type->destroy(source);
    free(source->name);
    free(source);
}

bool source_blame(const struct source *source, size_t row, size_t column, struct error *error)
{
    bool has_lines = source->type->line, named = source->names && *source->names[column];
    return fail_within(error, "%s: %s %zu, column %zu%s%.60s%s", source->name,
                       has_lines ? "line" : "row",
                       has_lines ? source->type->line(source, row) : row + 1, column + 1,
                       named ? " (" : "", named ? source->names[column] : "", named ? ")" : "");
}

bool source_check_number(const struct source *source, size_t row, const struct value *value,
                         struct error *error)
{
    if (value->kind != CELL_NUMBER)
        fail(error, "expected a number, got \"%.60s\"; correct it or leave it empty",
             value->text ? value->text : "NaN");
    else if (fabs(value->number) > FLT_MAX)
        fail(error, "%g is too large to train on; correct it or leave it empty", value->number);
    else
        return true;
    return source_blame(source, row, value->column, error);
}

/* How many columns go by `name`. An exact match outranks those in another case or spacing. */
static size_t match_name(const struct source *source, const char *name, size_t *column)
{
    int (*const comparisons[])(const char *, const char *) = {strcmp, table_compare_names};
    size_t matches = 0;
    for (size_t i = 0; source->names && !matches && i < COUNT(comparisons); i++) {
        for (size_t candidate = 0; candidate < source->columns; candidate++) {
            if (comparisons[i](source->names[candidate], name) == 0) {
                *column = candidate;
                matches++;
            }
        }
    }
    return matches;
}

static bool find_column(const struct source *source, const char *name, size_t *column,
                        struct error *error)
{
    size_t matches = match_name(source, name, column);
    if (matches)
        return matches == 1 ||
               fail(error, "%zu columns are named \"%s\"; give a number instead", matches, name);
    char *end;
    long number = strtol(name, &end, 10), columns = (long)source->columns;
    bool is_number = end > name && !*end;
    if (!is_number && !source->names)
        return fail(error,
                    "\"%s\" is no file, and the columns have no names; give a number from 1 to %ld",
                    name, columns);
    if (!is_number) {
        fail_unknown(error, "column", name, source->names, source->columns);
        return table_blame_encoding(source->names, source->columns, error);
    }
    if (number == 0 || number > columns || number < -columns)
        return fail(error, "there is no column %ld; they count from 1 to %ld, or back from -1",
                    number, columns);
    *column = (size_t)(number > 0 ? number - 1 : columns + number);
    return true;
}

bool source_find_columns(const struct source *source, const char *list, size_t *columns,
                         size_t *count, struct error *error)
{
    AUTO_FREE char *copy = xstrdup(list);
    AUTO_FREE bool *taken = NEW(bool, source->columns);
    size_t column = 0;
    const char *separators = match_name(source, list, &column) ? "" : ",";
    *count = 0;
    for (char *rest = copy; rest;) {
        if (!find_column(source, strsep(&rest, separators), &column, error))
            return fail_within(error, "%s", source->name);
        if (!taken[column])
            columns[(*count)++] = column;
        taken[column] = true;
    }
    return true;
}
