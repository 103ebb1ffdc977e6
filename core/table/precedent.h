/* What an earlier file has settled, for a later one that may be too short to tell by itself. */
#pragma once

#include <stddef.h>

struct table_precedent {
    /* Whether a row has the earlier file's names, or is known for data by its words. */
    bool (*has_names)(const void *context, const char *const *cells, size_t columns);
    bool (*has_values)(const void *context, const char *const *cells, size_t columns);
    const void *context;
    char decimal_mark; /* the earlier table's */
};
