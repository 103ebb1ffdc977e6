/* A file or a generated set as rows of raw values, whatever its format. Everything after this
 * point (choosing targets, splitting, learning the encoding, packing) is written once. */
#pragma once

#include "core/error.h"
#include "core/table/cell.h"
#include "core/table/precedent.h"

#include <stddef.h>
#include <stdint.h>

enum { MOST_COLUMNS = 1 << 24, MOST_ROWS = INT32_MAX };

struct value {
    uint32_t column;
    enum cell_kind kind;
    double number;
    const char *text; /* as written, if the format is text */
};

struct source;

struct source_type {
    /* Returns how many values it wrote: one a column, or fewer if the source is sparse. */
    size_t (*row)(const struct source *source, size_t row, struct value *values);
    struct value (*value)(const struct source *source, size_t row, size_t column);
    size_t (*line)(const struct source *source, size_t row); /* nullptr for binary formats */
    void (*destroy)(struct source *source);
};

/* The first member of each format's own struct. */
struct source {
    const struct source_type *type;
    char *name;
    size_t rows, columns;
    const char **names;      /* of columns, or nullptr */
    size_t left_out;         /* lines that were not data */
    char decimal_mark;       /* as struct table has it */
    size_t planes;           /* the middle size of an array of three or more dimensions, or 0 */
    const uint32_t *lengths; /* planes in use in each row, for sequences of unequal length */
    const uint8_t *bytes;    /* all values, row after row, if they are stored as bytes */
    bool sparse;             /* absent values are zero */
    size_t entries;          /* of a sparse source */
    struct source *labels;   /* targets that are not among the columns, or nullptr */
};

/* The format is found from the content, so a file may have any name. `precedent` may be nullptr. */
struct source *source_read(const char *path, const struct table_precedent *precedent,
                           struct error *error);
void source_destroy(struct source *source);

static inline size_t source_row(const struct source *source, size_t row, struct value *values)
{
    return source->type->row(source, row, values);
}

/* Not for a sparse source. */
static inline struct value source_value(const struct source *source, size_t row, size_t column)
{
    return source->type->value(source, row, column);
}

/* Puts the file, line and column before the message that is already in `error`. */
bool source_blame(const struct source *source, size_t row, size_t column, struct error *error);

/* Fails unless the value is a number that floats can hold. */
bool source_check_number(const struct source *source, size_t row, const struct value *value,
                         struct error *error);

/* Resolves a user's list of column names or numbers; `columns` has room for every column. */
bool source_find_columns(const struct source *source, const char *list, size_t *columns,
                         size_t *count, struct error *error);
