#include "trainer/data/precedent.h"

#include "core/table.h"

#include <math.h>

static bool is_among(const char *name, const char *const *cells, size_t columns)
{
    for (size_t column = 0; column < columns; column++)
        if (table_compare_names(cells[column], name) == 0)
            return true;
    return false;
}

static bool has_names(const void *context, const char *const *cells, size_t columns)
{
    const struct encoding *encoding = context;
    bool all = encoding->named;
    for (size_t i = 0; all && i < encoding->feature_count; i++)
        all = is_among(encoding->features[i].name, cells, columns);
    return all;
}

static bool is_value(const struct feature *feature, const char *cell)
{
    if (feature->dates)
        return !isnan(date_read(cell, DATES_DAY_FIRST)) ||
               !isnan(date_read(cell, DATES_MONTH_FIRST));
    return feature->categories.count &&
           vocabulary_find(&feature->categories, &(struct value){.kind = CELL_WORD, .text = cell});
}

static bool has_values(const void *context, const char *const *cells, size_t columns)
{
    const struct encoding *encoding = context;
    bool any = false;
    for (size_t i = 0; i < encoding->feature_count; i++) {
        /* A header that lacks a column must still be refused for that. */
        if (encoding->named && is_among(encoding->features[i].name, cells, columns))
            return false;
        for (size_t column = 0; !any && column < columns; column++)
            any = is_value(&encoding->features[i], cells[column]);
    }
    return any && columns >= encoding->feature_count;
}

struct table_precedent precedent_of(const struct encoding *encoding)
{
    return (struct table_precedent){.has_names = has_names,
                                    .has_values = has_values,
                                    .context = encoding,
                                    .decimal_mark = encoding->decimal_mark};
}
