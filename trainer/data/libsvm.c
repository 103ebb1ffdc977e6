/* LIBSVM's lines of "label index:value ...". An index is its own column, so it does not matter
 * whether a file counts from 0 or from 1: columns that are never used get no input. */
#include "core/memory.h"
#include "trainer/data/formats.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <string.h>

enum { LINES_TO_RECOGNIZE = 100 };
static const char blanks[] = " \t", token_ends[] = " \t\r\n#", line_ends[] = "\r\n";

struct entry {
    uint32_t column;
    float number;
};

struct libsvm {
    struct source source;
    struct entry *entries;
    size_t *ends;  /* of each row's entries */
    size_t *lines; /* owned by the labels */
    char **labels; /* likewise */
    size_t entry_capacity, end_capacity, line_capacity, label_capacity;
};

static size_t read_row(const struct source *source, size_t row, struct value *values)
{
    const struct libsvm *file = (const struct libsvm *)source;
    size_t first = row ? file->ends[row - 1] : 0, count = file->ends[row] - first;
    for (size_t i = 0; i < count; i++) {
        struct entry entry = file->entries[first + i];
        values[i] = (struct value){entry.column, CELL_NUMBER, entry.number, nullptr};
    }
    return count;
}

static size_t line_of(const struct source *source, size_t row)
{
    return ((const struct libsvm *)source)->lines[row];
}

static void destroy(struct source *source)
{
    struct libsvm *file = (struct libsvm *)source;
    free(file->entries);
    free(file->ends);
}

static const struct source_type type = {read_row, nullptr, line_of, destroy};

static const char *next_line(const char *at)
{
    at += strcspn(at, line_ends);
    at += at[0] == '\r' && at[1] == '\n';
    return at + (*at != '\0');
}

static const char *next_token(const char *token)
{
    token += strcspn(token, token_ends);
    return token + strspn(token, blanks);
}

static bool is_token(const char *at)
{
    return !strchr(token_ends, *at);
}

static bool read_pair(const char *token, unsigned long *index, double *number)
{
    char *colon, *end;
    if (!isdigit((unsigned char)*token))
        return false;
    *index = strtoul(token, &colon, 10);
    if (*colon != ':' || !is_token(colon + 1))
        return false;
    *number = strtod(colon + 1, &end);
    return !is_token(end);
}

static bool is_query(const char *token)
{
    return strncmp(token, "qid:", 4) == 0;
}

/* A number or a pair, and then only pairs: a row of a table may have a time such as 12:30 too. */
static bool is_row(const char *line)
{
    const char *label = line + strspn(line, blanks), *token = next_token(label);
    unsigned long index;
    double number;
    char *end;
    strtod(label, &end);
    bool starts_well = (end > label && !is_token(end)) || read_pair(label, &index, &number);
    if (!starts_well || !is_token(token))
        return false;
    while (is_query(token) || read_pair(token, &index, &number))
        token = next_token(token);
    return !is_token(token);
}

bool libsvm_recognize(const char *content, size_t size)
{
    const char *line = content;
    for (int i = 0; i < LINES_TO_RECOGNIZE && *line; i++, line = next_line(line))
        if (is_row(line))
            return true;
    return false;
}

static bool add_entry(struct libsvm *file, const char *token, size_t first, struct error *error)
{
    unsigned long index;
    double number;
    size_t count = file->source.entries;
    int length = (int)fmin((double)strcspn(token, token_ends), 60);
    if (!read_pair(token, &index, &number) || !(fabs(number) <= FLT_MAX))
        return fail(error, "expected index:number, got \"%.*s\"", length, token);
    if (index >= MOST_COLUMNS)
        return fail(error, "index %lu is past the limit of %d", index, MOST_COLUMNS - 1);
    if (count > first && index <= file->entries[count - 1].column)
        return fail(error, "index %lu follows %u; indices must rise along a line", index,
                    file->entries[count - 1].column);
    RESERVE(file->entries, file->entry_capacity, count + 1);
    file->entries[file->source.entries++] = (struct entry){(uint32_t)index, (float)number};
    if (index >= file->source.columns)
        file->source.columns = index + 1;
    return true;
}

static bool add_row(struct libsvm *file, const char *start, size_t line, struct error *error)
{
    const char *label = start + strspn(start, blanks);
    size_t length = strcspn(label, token_ends), first = file->source.entries;
    if (!length)
        return true;
    if (memchr(label, ':', length)) /* rows to predict need no label */
        length = 0;
    if (length && strspn(label, "0123456789+-.eE") != length)
        return fail(error, "line %zu, column 1: a row starts with one number, its label", line);
    for (const char *token = length ? next_token(label) : label; is_token(token);
         token = next_token(token))
        if (!is_query(token) && !add_entry(file, token, first, error))
            return fail_within(error, "line %zu, column %td", line, token - start + 1);

    size_t row = file->source.rows++;
    RESERVE(file->ends, file->end_capacity, row + 1);
    RESERVE(file->lines, file->line_capacity, row + 1);
    RESERVE(file->labels, file->label_capacity, row + 1);
    file->ends[row] = file->source.entries;
    file->lines[row] = line;
    file->labels[row] = xasprintf("%.*s", (int)length, label);
    return true;
}

struct source *libsvm_parse(char *content, size_t size, struct error *error)
{
    struct libsvm *file = NEW(struct libsvm, 1);
    file->source = (struct source){.type = &type, .sparse = true};
    const char *at = content;
    size_t line = 0;
    bool sound = true;
    for (; sound && *at; at = next_line(at))
        sound = add_row(file, at, ++line, error);
    if (sound && at != content + size)
        sound = fail(error, "line %zu: a NUL byte; the file is damaged", line);
    free(content);
    file->source.labels = labels_create(file->labels, file->lines, file->source.rows);
    if (sound)
        return &file->source;
    source_destroy(&file->source);
    return nullptr;
}
