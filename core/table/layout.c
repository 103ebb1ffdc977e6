/* The columns that hold numbers further down tell the rows apart: a header has words there, and
 * data has not. Titles and notes are the thin rows above and below. */
#include "core/table/layout.h"

#include "core/memory.h"
#include "core/table/cell.h"

#include <fnmatch.h>
#include <math.h>
#include <string.h>

enum {
    SAMPLE_RECORDS = 200,
    MOST_NOTES = 5, /* lines under the data; more than that are damaged rows */
};

constexpr double sum_tolerance = 0.01; /* a sum may be rounded */

static const char *const total_labels[] = {"total", "totals", "total:", "grand total"};

/* Units that are told by their looks, and so may also stand over text, such as durations. */
static const char plain_units[] = "@(-|--|–|—|%|s|ms|sec?(ond)?(s)|min|h|[[(]+([!0-9])[])])";

static enum cell_kind kind_of(const char *cell)
{
    double number;
    return cell_read(cell, '.', &number);
}

static size_t sample_size(const struct layout *layout)
{
    size_t count = (size_t)(layout->end - layout->first);
    return count < SAMPLE_RECORDS ? count : SAMPLE_RECORDS;
}

static void survey_columns(struct layout *layout)
{
    size_t count = sample_size(layout);
    memset(layout->numeric, 0, layout->columns * sizeof *layout->numeric);
    for (size_t i = count / 2; i < count; i++) {
        record_cells(&layout->first[i], layout->columns, layout->cells);
        for (size_t column = 0; column < layout->columns; column++) {
            enum cell_kind kind = kind_of(layout->cells[column]);
            layout->numeric[column] += (kind == CELL_NUMBER) - (kind == CELL_WORD);
        }
    }
}

struct look {
    size_t filled;
    size_t names;          /* words that differ from their left neighbour */
    size_t numbers, words; /* in numeric columns */
};

static struct look look_at(const struct layout *layout, const struct record *record)
{
    struct look look = {};
    const char **cells = layout->cells;
    record_cells(record, layout->columns, cells);
    for (size_t column = 0; column < layout->columns; column++) {
        enum cell_kind kind = kind_of(cells[column]);
        look.filled += *cells[column] != '\0';
        look.names +=
            kind == CELL_WORD && (!column || strcmp(cells[column], cells[column - 1]) != 0);
        look.numbers += layout->numeric[column] > 0 && kind == CELL_NUMBER;
        look.words += layout->numeric[column] > 0 && kind == CELL_WORD;
    }
    return look;
}

static bool may_be_title(const struct layout *layout, const struct record *record)
{
    struct look look = look_at(layout, record);
    bool has_word = look.names || kind_of(record->cells) == CELL_WORD;
    return has_word && (record->count < layout->columns || record->used > layout->columns ||
                        (2 * look.filled <= layout->columns &&
                         (*record->cells || look.filled > 1 || layout->columns > 2)));
}

static bool is_note(const struct layout *layout, const struct record *record)
{
    return record->used == 1 && layout->columns > 1 && kind_of(record->cells) == CELL_WORD &&
           (record->count == 1 || layout->numeric[0] > 0 || layout->columns > 3);
}

/* pandas names the columns of a bare matrix 0, 1, 2, ... */
static bool counts_columns(const struct layout *layout, const struct record *record)
{
    record_cells(record, layout->columns, layout->cells);
    size_t first = !*layout->cells[0];
    for (size_t column = first; column < layout->columns; column++) {
        char *end;
        if (strtoul(layout->cells[column], &end, 10) != column - first || *end ||
            end == layout->cells[column])
            return false;
    }
    return layout->columns > 2;
}

static bool are_copies(const struct layout *layout, const struct record *one,
                       const struct record *other)
{
    for (size_t column = 0; column < layout->columns; column++)
        if (strcmp(record_cell(one, column), record_cell(other, column)) != 0)
            return false;
    return true;
}

enum recurrence { NOWHERE, ONLY_IN_COPIES, IN_OTHER_ROWS };

/* Where a record's words are values again, further down their columns. */
static enum recurrence recurrence_of(const struct layout *layout, const struct record *record)
{
    enum recurrence found = NOWHERE;
    AUTO_FREE const char **own = NEW(const char *, layout->columns);
    record_cells(record, layout->columns, own);
    for (const struct record *below = record + 1; below < layout->first + sample_size(layout);
         below++) {
        bool shares_word = false;
        record_cells(below, layout->columns, layout->cells);
        for (size_t column = 0; !shares_word && column < layout->columns; column++)
            shares_word = *own[column] && strcmp(own[column], layout->cells[column]) == 0 &&
                          kind_of(own[column]) != CELL_PLACEHOLDER;
        if (shares_word && !are_copies(layout, record, below))
            return IN_OTHER_ROWS;
        found = shares_word ? ONLY_IN_COPIES : found;
    }
    return found;
}

/* Joined files repeat their header. A first row that recurs only whole is taken for that, unless
 * all other rows recur only whole too. */
static bool first_words_stand_out(const struct layout *layout)
{
    enum recurrence own = recurrence_of(layout, layout->first);
    for (size_t i = 1; own == ONLY_IN_COPIES && i < sample_size(layout); i++)
        if (recurrence_of(layout, &layout->first[i]) == IN_OTHER_ROWS)
            return true;
    return own == NOWHERE;
}

static bool is_header(const struct layout *layout, const struct table_precedent *precedent)
{
    struct look look = look_at(layout, layout->first);
    if (look.words || counts_columns(layout, layout->first))
        return true;
    bool looks_like_names = !look.numbers && look.names && first_words_stand_out(layout);
    if (!precedent)
        return looks_like_names;
    record_cells(layout->first, layout->columns, layout->cells);
    return precedent->has_names(precedent->context, layout->cells, layout->columns) ||
           (looks_like_names &&
            !precedent->has_values(precedent->context, layout->cells, layout->columns));
}

/* Whether the first record under a header holds more names, or units. One word where numbers belong
 * may be a slip in a row of data, so then all else in the row must look like a unit. */
static bool continues_header(const struct layout *layout)
{
    struct look look = look_at(layout, layout->first);
    if (look.numbers || recurrence_of(layout, layout->first) != NOWHERE)
        return false;
    record_cells(layout->first, layout->columns, layout->cells);
    for (size_t column = 0; look.words < 2 && column < layout->columns; column++) {
        const char *cell = layout->cells[column];
        bool heads_numbers = layout->numeric[column] > 0 && kind_of(cell) == CELL_WORD;
        if (*cell && !heads_numbers && fnmatch(plain_units, cell, FNM_EXTMATCH) != 0)
            return false;
    }
    return true;
}

static void find_header(struct layout *layout, const struct table_precedent *precedent)
{
    const struct record *top = layout->first;
    while (layout->first + 1 < layout->end && may_be_title(layout, layout->first))
        layout->first++;
    if (!is_header(layout, precedent)) {
        /* Without a header to end them, thin rows are data unless they are plainly text. */
        for (layout->first = top; layout->first + 1 < layout->end; layout->first++)
            if (!is_note(layout, layout->first) && *layout->first->cells != '#')
                break;
        return;
    }
    /* Of a stack of group names, names and units, the most varied row has the names. */
    layout->header = layout->first++;
    survey_columns(layout); /* in a short file, the first survey took in the units */
    for (; layout->first < layout->end && continues_header(layout); layout->first++)
        if (look_at(layout, layout->first).names > look_at(layout, layout->header).names)
            layout->header = layout->first;
}

/* Whether one of the record's numbers is the sum of those above it. */
static bool adds_up(const struct layout *layout, const struct record *record)
{
    AUTO_FREE double *sums = NEW(double, layout->columns);
    for (const struct record *row = layout->first; row <= record; row++) {
        record_cells(row, layout->columns, layout->cells);
        for (size_t column = 0; column < layout->columns; column++) {
            double number;
            if (cell_read(layout->cells[column], '.', &number) != CELL_NUMBER)
                continue;
            if (row == record && fabs(sums[column] - number) < sum_tolerance * fabs(number))
                return true;
            sums[column] += number;
        }
    }
    return false;
}

static bool is_total(const struct layout *layout, const struct record *record)
{
    size_t column = 0;
    while (!*record_cell(record, column))
        column++;
    const char *label = record_cell(record, column);
    for (const struct record *above = layout->first; above < record; above++)
        if (strcasecmp(record_cell(above, column), label) == 0)
            return false;
    /* Among words, "sum" is as likely to be a value, beside "mean" and "max". */
    if (strcasecmp(label, "sum") == 0)
        return layout->numeric[column] > 0 || !look_at(layout, record).numbers ||
               adds_up(layout, record);
    for (size_t i = 0; i < COUNT(total_labels); i++)
        if (strcasecmp(label, total_labels[i]) == 0)
            return true;
    return false;
}

/* Whether the first cell is one that a row of data starts with too. */
static bool starts_like_data(const struct layout *layout, const struct record *record)
{
    for (const struct record *above = layout->first; above < record; above++)
        if (above->used > 1 && strcasecmp(above->cells, record->cells) == 0)
            return true;
    return false;
}

static void drop_footer(struct layout *layout)
{
    for (int i = 0; i < MOST_NOTES && layout->end - layout->first > 1; i++, layout->end--) {
        const struct record *last = layout->end - 1;
        bool is_remark = is_note(layout, last) && !starts_like_data(layout, last);
        if (!is_remark && !is_total(layout, last))
            break;
    }
}

static bool check_widths(const struct layout *layout, struct error *error)
{
    for (const struct record *record = layout->first; record < layout->end; record++) {
        size_t cells = record->count < layout->columns ? record->count : record->used;
        if (record->count < layout->columns || record->used > layout->columns)
            return fail(error, "line %zu, column %zu: this row has %zu cell%s, and the others %zu",
                        record->line, 1 + (cells < layout->columns ? cells : layout->columns),
                        cells, cells == 1 ? "" : "s", layout->columns);
    }
    return true;
}

/* Joined files repeat their header. Unless it has a word above numbers, a copy may as well be data
 * in a file without one. A lone name may be a value, and so may the numbers that head a matrix. */
static bool drop_header_copies(struct layout *layout, struct record *items, struct error *error)
{
    if (!layout->header || layout->columns == 1 || counts_columns(layout, layout->header))
        return true;
    struct record *kept = items + (layout->first - items);
    for (const struct record *record = layout->first; record < layout->end; record++) {
        if (!are_copies(layout, layout->header, record))
            *kept++ = *record;
        else if (!look_at(layout, record).words)
            return fail(error, "line %zu repeats the header; remove it", record->line);
    }
    layout->end = kept;
    return true;
}

bool layout_find(struct layout *layout, struct records *records,
                 const struct table_precedent *precedent, struct error *error)
{
    if (!records->count)
        return fail(error, "the file is empty");
    *layout = (struct layout){
        .first = records->items, .end = records->items + records->count, .columns = 1};
    for (const struct record *record = layout->first; record < layout->end; record++)
        if (record->count == records->usual_cells && record->used > layout->columns)
            layout->columns = record->used;
    layout->numeric = NEW(int, layout->columns);
    layout->cells = NEW(const char *, layout->columns);
    survey_columns(layout);
    find_header(layout, precedent);
    drop_footer(layout);
    bool sound = check_widths(layout, error) && drop_header_copies(layout, records->items, error);
    free(layout->numeric);
    free(layout->cells);
    return sound;
}
