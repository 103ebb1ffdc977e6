/* Delimited text cut into records and cells: the first half of core/table.h. */
#pragma once

#include "core/error.h"
#include "core/table/precedent.h"

#include <stddef.h>
#include <stdint.h>

struct record {
    const char *cells; /* one after another, each ending in NUL */
    size_t line;       /* where it starts, from 1 */
    uint32_t count;    /* of cells */
    uint32_t used;     /* up to the last cell that is not empty */
};

struct records {
    struct record *items; /* empty ones are left out */
    size_t count, capacity;
    char separator;
    uint32_t usual_cells; /* the most common count near the top */
    bool has_comma;       /* in some cell */
};

/* Overwrites `text`, which has a NUL at `size`, with its cells. The caller frees `items`.
 * `precedent` may be nullptr. */
bool records_split(struct records *records, char *text, size_t size,
                   const struct table_precedent *precedent, struct error *error);

/* Cells past the record's end are empty. */
const char *record_cell(const struct record *record, size_t column);
void record_cells(const struct record *record, size_t columns, const char **cells);
