/* libcsv does the cutting, fed a line at a time so that records know their lines. A cell is never
 * longer than the text it came from, so cells are written over that text and a table takes no
 * more memory than its file. The separator is the one that cuts the first records most evenly. */
#include "core/table/records.h"

#include "core/memory.h"

#include <csv.h>
#include <string.h>

enum { SAMPLE_RECORDS = 200, CELL_GROWTH = 1 << 12 };

/* In order of preference: commas also occur inside the cells of files that use the others. */
static const char separators[] = "\t;|,";

struct splitter {
    struct records *records;
    struct record current;
    char *out; /* where the next cell goes; nullptr to count only */
    bool inside_record;
};

static void end_cell(void *text, size_t size, void *context)
{
    struct splitter *splitter = context;
    const char *cell = size ? text : "";
    size = strnlen(cell, size);
    for (; size && *cell == ' '; size--)
        cell++;
    while (size && cell[size - 1] == ' ')
        size--;
    if (!size && splitter->records->separator == ' ')
        return;
    splitter->current.count++;
    if (size)
        splitter->current.used = splitter->current.count;
    if (!splitter->out)
        return;
    for (size_t i = 0; i < size; i++)
        splitter->records->has_comma |= (*splitter->out++ = cell[i]) == ',';
    *splitter->out++ = '\0';
}

static void end_record(int terminator, void *context)
{
    struct splitter *splitter = context;
    struct records *records = splitter->records;
    if (splitter->current.used) {
        RESERVE(records->items, records->capacity, records->count + 1);
        records->items[records->count++] = splitter->current;
    }
    splitter->inside_record = false;
}

static size_t line_length(const char *line, const char *end)
{
    const char *at = line + strcspn(line, "\r\n");
    while (at < end && !*at)
        at += 1 + strcspn(at + 1, "\r\n");
    at += at[0] == '\r' && at[1] == '\n';
    return (size_t)(at - line) + (at < end);
}

static bool split(struct splitter *splitter, const char *text, size_t size, size_t most_records)
{
    struct csv_parser parser;
    csv_init(&parser, 0);
    csv_set_delim(&parser, (unsigned char)splitter->records->separator);
    csv_set_blk_size(&parser, CELL_GROWTH);
    const char *end = text + size;
    bool sound = true;
    for (size_t line = 1; sound && text < end && splitter->records->count < most_records; line++) {
        /* A stray quote, as in 5'10", is harmless within a line. Across lines it eats rows. */
        csv_set_opts(&parser, CSV_REPALL_NL | (splitter->inside_record ? CSV_STRICT : 0));
        if (!splitter->inside_record)
            splitter->current = (struct record){.cells = splitter->out, .line = line};
        splitter->inside_record = true;
        size_t length = line_length(text, end);
        size_t fed = length - (length > 1 && memcmp(text + length - 2, "\r\n", 2) == 0);
        sound = csv_parse(&parser, text, fed, end_cell, end_record, splitter) == fed;
        text += length;
    }
    csv_set_opts(&parser, CSV_STRICT | CSV_STRICT_FINI);
    sound = sound && csv_fini(&parser, end_cell, end_record, splitter) == 0;
    csv_free(&parser);
    return sound;
}

struct fit {
    char separator;
    uint32_t cells;
    size_t agreeing, records;
};

static struct fit try_separator(const char *text, size_t size, char separator)
{
    struct records sample = {.separator = separator};
    split(&(struct splitter){.records = &sample}, text, size, SAMPLE_RECORDS);
    struct fit best = {.separator = separator, .cells = 1, .records = sample.count};
    for (size_t i = 0; i < sample.count; i++) {
        uint32_t cells = sample.items[i].count;
        size_t agreeing = 0;
        for (size_t j = 0; j < sample.count; j++)
            agreeing += sample.items[j].count == cells;
        if (cells > 1 && agreeing > best.agreeing)
            best = (struct fit){separator, cells, agreeing, sample.count};
    }
    free(sample.items);
    return best;
}

/* One name above lines such as 1,5 heads one column with decimal commas. */
static bool is_one_column(const char *text, size_t size)
{
    size_t name = strcspn(text, ",\r\n");
    return text[name] != ',' && *text != '#' &&
           name + strspn(text + name, "0123456789,-\r\n") == size;
}

/* The spaces in a lone column of times, or of names of towns, separate nothing. */
static bool has_known_line(const char *text, const struct table_precedent *precedent)
{
    for (size_t i = 0; precedent && *text && i < SAMPLE_RECORDS; i++) {
        size_t length = strcspn(text, "\r\n");
        AUTO_FREE char *line = xasprintf("%.*s", (int)length, text);
        const char *cell = line;
        if (precedent->has_names(precedent->context, &cell, 1) ||
            precedent->has_values(precedent->context, &cell, 1))
            return true;
        text += length + strspn(text + length, "\r\n");
    }
    return false;
}

static struct fit find_separator(const char *text, size_t size,
                                 const struct table_precedent *precedent)
{
    struct fit best = try_separator(text, size, separators[0]);
    for (const char *separator = separators + 1; *separator; separator++) {
        struct fit fit = try_separator(text, size, *separator);
        if (fit.agreeing > best.agreeing)
            best = fit;
    }
    if (best.separator == ',' && best.cells == 2 && is_one_column(text, size))
        return (struct fit){.separator = ';', .cells = 1};
    if (2 * best.agreeing >= best.records || has_known_line(text, precedent))
        return best;
    struct fit spaced = try_separator(text, size, ' ');
    return 2 * spaced.agreeing > spaced.records ? spaced : best;
}

bool records_split(struct records *records, char *text, size_t size,
                   const struct table_precedent *precedent, struct error *error)
{
    struct fit fit = find_separator(text, size, precedent);
    *records = (struct records){.separator = fit.separator, .usual_cells = fit.cells};
    struct splitter splitter = {.records = records, .out = text};
    return split(&splitter, text, size, SIZE_MAX) ||
           fail(error, "line %zu, column %u: a quote is opened and not closed",
                splitter.current.line, splitter.current.count + 1);
}

static const char *next_cell(const char *cell)
{
    return cell + strlen(cell) + 1;
}

const char *record_cell(const struct record *record, size_t column)
{
    if (column >= record->count)
        return "";
    const char *cell = record->cells;
    while (column--)
        cell = next_cell(cell);
    return cell;
}

void record_cells(const struct record *record, size_t columns, const char **cells)
{
    const char *cell = record->cells;
    for (size_t column = 0; column < columns; column++) {
        cells[column] = column < record->count ? cell : "";
        cell = column < record->count ? next_cell(cell) : cell;
    }
}
