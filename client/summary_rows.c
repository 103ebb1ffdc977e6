/* A label is no proof, since "average" may be a note on a trial and "mean" a setting. Nor is
 * arithmetic, since a trial may lie in the middle of the others. So it takes two signs to skip a
 * row, and one alone is put to the user. */
#include "client/summary_rows.h"

#include "client/cell.h"
#include "client/format.h"
#include "core/memory.h"

#include <fnmatch.h>
#include <math.h>
#include <string.h>

/* A mean is shown rounded. Without a label, more of its digits must agree. */
enum { DIGITS_WITH_LABEL = 2, DIGITS_WITHOUT = 3, MOST_FOOTER_ROWS = 5 };

#define STATISTIC "average|avg|mean|median|?(sub)total|sum|summary|overall|count|std|st?(d)dev|sd"

/* A whole cell such as "Average of 5 runs"; a word in one such as "sgd mean" or "best so far". */
static const char label[] = "?(grand |overall )@(" STATISTIC ")?(s)?([.:]| @(of |over |\\()*)";
static const char hint[] = "?(* )@(" STATISTIC "|@(min|max)?(imum)|best|worst)?([ .:]*)";

enum { MEAN = 1, SUM = 2, LEAST = 4, MOST = 8, ANY = ~0 };

enum verdict { TRIAL, SUMMARY, DOUBTFUL, DOUBTFUL_IF_LAST };

struct tally {
    double count, sum, least, most;
};

struct scan {
    const struct table *table;
    const struct sheet_columns *columns;
    bool *is_summary;
    size_t trials; /* above the present row */
    /* Each has an entry a column. */
    const struct parameter **parameters;
    const char **cells;
    double *numbers;
    struct tally *all, *group; /* of the trials above, and of those since the last summary */
};

/* What the row's results, or else its parameters, all are of the numbers above them. */
static int statistics_of(const struct scan *scan, const struct tally *tallies, bool of_results,
                         int digits)
{
    int shared = ANY;
    for (size_t i = 0; i < scan->table->columns; i++) {
        const struct tally *above = &tallies[i];
        double number = scan->numbers[i];
        bool is_wanted =
            of_results ? scan->columns->roles[i] == ROLE_OBJECTIVE : scan->parameters[i] != nullptr;
        if (is_wanted && !isnan(number) && above->least < above->most)
            shared &= MEAN * is_rounded(number, above->sum / above->count, digits) |
                      SUM * is_rounded(number, above->sum, digits) |
                      LEAST * (number == above->least) | MOST * (number == above->most);
    }
    return of_results && shared == ANY ? 0 : shared;
}

/* What both are, of all trials above or of the group. */
static int row_statistics(const struct scan *scan, int digits)
{
    const struct tally *const spans[] = {scan->all, scan->group};
    int found = 0;
    for (size_t i = 0; i < COUNT(spans); i++)
        found |= statistics_of(scan, spans[i], true, digits) &
                 statistics_of(scan, spans[i], false, digits);
    return found;
}

/* Finds the first column with such text, other than a parameter's listed value. */
static bool find_text(const struct scan *scan, const char *pattern, size_t *column)
{
    for (*column = 0; *column < scan->table->columns; ++*column) {
        const char *cell = scan->cells[*column];
        const struct parameter *parameter = scan->parameters[*column];
        if (!isnan(scan->numbers[*column]) || fnmatch(pattern, cell, FNM_EXTMATCH | FNM_CASEFOLD))
            continue;
        AUTO_JSON json_t *listed =
            parameter ? cell_to_value(parameter, cell, NAN, &(struct error){}) : nullptr;
        if (!listed && cell_read(cell, '.', &(double){0}) == CELL_WORD)
            return true;
    }
    return false;
}

/* The nearest row in a direction with the same text in this column; else beyond the table. */
static size_t find_alike(const struct scan *scan, size_t row, size_t column, int direction)
{
    const char *text = table_cell(scan->table, row, column);
    do
        row += (size_t)direction;
    while (row < scan->table->rows && strcmp(table_cell(scan->table, row, column), text) != 0);
    return row;
}

static bool has_numeric_parameter(const struct scan *scan)
{
    for (size_t i = 0; i < scan->table->columns; i++)
        if (scan->parameters[i] && scan->all[i].least < scan->all[i].most)
            return true;
    return false;
}

static enum verdict judge_labelled(const struct scan *scan, size_t row, size_t column)
{
    size_t rows = scan->table->rows, alike = find_alike(scan, row, column, -1);
    if (alike < rows && !scan->is_summary[alike])
        return TRIAL;
    if (row == 0)
        return find_alike(scan, row, column, +1) < rows ? TRIAL : DOUBTFUL;
    bool adds_up = row_statistics(scan, DIGITS_WITH_LABEL) & (MEAN | SUM);
    bool is_under_numbers = scan->all[column].count == (double)scan->trials;
    if ((adds_up && has_numeric_parameter(scan)) || is_under_numbers || scan->is_summary[row - 1])
        return SUMMARY;
    return adds_up || alike < rows ? DOUBTFUL : DOUBTFUL_IF_LAST;
}

/* `column` is set to the one whose text raised the question. */
static enum verdict judge(const struct scan *scan, size_t row, size_t *column)
{
    if (find_text(scan, label, column))
        return judge_labelled(scan, row, *column);
    int statistics = row_statistics(scan, DIGITS_WITHOUT);
    if (!statistics && !statistics_of(scan, scan->all, true, DIGITS_WITHOUT))
        return TRIAL;
    /* A result alone, or the third of three round numbers, adds up by chance too often. */
    bool adds_up = statistics & (MEAN | SUM) && scan->trials > 2 && has_numeric_parameter(scan);
    if (find_text(scan, hint, column)) {
        size_t alike = find_alike(scan, row, *column, -1);
        if (alike < row && !scan->is_summary[alike])
            return TRIAL;
        if (statistics && scan->is_summary[row - 1])
            return SUMMARY;
        return adds_up ? DOUBTFUL : DOUBTFUL_IF_LAST;
    }
    /* The label may be in any language. */
    bool is_late = row + MOST_FOOTER_ROWS >= scan->table->rows;
    return adds_up && is_late && find_text(scan, "*", column) ? DOUBTFUL : TRIAL;
}

static void count_trial(const struct scan *scan, struct tally *tallies)
{
    for (size_t i = 0; i < scan->table->columns; i++) {
        struct tally *tally = &tallies[i];
        double number = scan->numbers[i];
        if (!isnan(number))
            *tally = (struct tally){tally->count + 1, tally->sum + number,
                                    tally->count ? fmin(tally->least, number) : number,
                                    tally->count ? fmax(tally->most, number) : number};
    }
}

static bool is_exported(const struct scan *scan)
{
    const struct sheet_columns *columns = scan->columns;
    return columns->is_export && columns->trial != NO_COLUMN && columns->state != NO_COLUMN &&
           !isnan(scan->numbers[columns->trial]) && *scan->cells[columns->state];
}

static bool scan_rows(struct scan *scan, struct error *error)
{
    const struct table *table = scan->table;
    bool is_in_doubt = false;
    for (size_t row = 0, column = 0; row < table->rows; row++) {
        table_row(table, row, scan->cells);
        for (size_t i = 0; i < table->columns; i++)
            cell_read(scan->cells[i], table->decimal_marks[i], &scan->numbers[i]);
        enum verdict verdict = is_exported(scan) ? TRIAL : judge(scan, row, &column);
        if (verdict == SUMMARY) {
            scan->is_summary[row] = true;
            memset(scan->group, 0, table->columns * sizeof *scan->group);
            continue;
        }
        if (verdict == DOUBTFUL || (verdict == DOUBTFUL_IF_LAST && !is_in_doubt))
            fail(error,
                 "line %zu: \"%.80s\" may mark a summary of the other rows; if it does, remove "
                 "the line, and if this is a trial, clear that cell",
                 table_line(table, row), scan->cells[column]);
        if (verdict == DOUBTFUL)
            return false;
        is_in_doubt = verdict == DOUBTFUL_IF_LAST;
        scan->trials++;
        count_trial(scan, scan->all);
        count_trial(scan, scan->group);
    }
    return !is_in_doubt;
}

bool summary_rows_find(const struct space *space, const struct table *table,
                       const struct sheet_columns *columns, bool *is_summary, struct error *error)
{
    AUTO_FREE const struct parameter **parameters = NEW(const struct parameter *, table->columns);
    AUTO_FREE const char **cells = NEW(const char *, table->columns);
    AUTO_FREE double *numbers = NEW(double, table->columns);
    AUTO_FREE struct tally *all = NEW(struct tally, table->columns);
    AUTO_FREE struct tally *group = NEW(struct tally, table->columns);
    for (size_t i = 0; i < space->count; i++)
        if (columns->parameters[i] != NO_COLUMN)
            parameters[columns->parameters[i]] = &space->parameters[i];
    struct scan scan = {table, columns, is_summary, 0, parameters, cells, numbers, all, group};
    return scan_rows(&scan, error);
}
