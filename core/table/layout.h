/* Which of a file's records are the header and the data: the second half of core/table.h. */
#pragma once

#include "core/table/precedent.h"
#include "core/table/records.h"

struct layout {
    const struct record *header; /* nullptr if there is none */
    const struct record *first, *end;
    size_t columns;

    /* Only during layout_find, each with an entry a column. */
    int *numeric; /* numbers less words in a sample: positive for a numeric column */
    const char **cells;
};

/* It may move records up, so that the data lie together. */
bool layout_find(struct layout *layout, struct records *records,
                 const struct table_precedent *precedent, struct error *error);
