#include "trainer/data/precedent.h"

#include "core/table.h"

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

static bool has_category(const struct feature *feature, const char *const *cells, size_t columns)
{
    for (size_t column = 0; feature->categories.count && column < columns; column++)
        if (vocabulary_find(&feature->categories,
                            &(struct value){.kind = CELL_WORD, .text = cells[column]}))
            return true;
    return false;
}

static bool has_values(const void *context, const char *const *cells, size_t columns)
{
    const struct encoding *encoding = context;
    bool any = false;
    for (size_t i = 0; i < encoding->feature_count; i++) {
        /* A header that lacks a column must still be refused for that. */
        if (encoding->named && is_among(encoding->features[i].name, cells, columns))
            return false;
        any = any || has_category(&encoding->features[i], cells, columns);
    }
    return any;
}

struct table_precedent precedent_of(const struct encoding *encoding)
{
    return (struct table_precedent){.has_names = has_names,
                                    .has_values = has_values,
                                    .context = encoding,
                                    .decimal_mark = encoding->decimal_mark};
}
