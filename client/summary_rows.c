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

enum { MEAN = 1, SUM = 2, LEAST = 4, MOST = 8, UNTESTED = ~0 };

enum verdict { TRIAL, SUMMARY, DOUBTFUL, DOUBTFUL_IF_LAST };

struct tally {
    double count, sum, least, most;
};

struct scan {
    const struct table *table;
    const struct sheet_columns *columns;
    size_t trials;   /* above the present row */
    json_t *labels;  /* that those have; true for one that only a single trial has */
    json_t *skipped; /* the labels of summaries */
    int digits;
    /* Each has an entry a column. */
    const struct parameter **parameters;
    const char **cells;
    double *numbers;
    struct tally *all, *group; /* of the trials above, and of those since the last summary */
};

/* What the row's results, or else its parameters, all are of the numbers above them. */
static int statistics_of(const struct scan *scan, const struct tally *tallies, bool of_results)
{
    int shared = UNTESTED;
    for (size_t i = 0; i < scan->table->columns; i++) {
        const struct tally *above = &tallies[i];
        double number = scan->numbers[i];
        bool is_wanted =
            of_results ? scan->columns->roles[i] == ROLE_OBJECTIVE : scan->parameters[i] != NULL;
        if (is_wanted && !isnan(number) && above->least < above->most)
            shared &= MEAN * is_rounded(number, above->sum / above->count, scan->digits) |
                      SUM * is_rounded(number, above->sum, scan->digits) |
                      LEAST * (number == above->least) | MOST * (number == above->most);
    }
    return of_results && shared == UNTESTED ? 0 : shared;
}

static int row_statistics(const struct scan *scan, const struct tally *tallies)
{
    int of_results = statistics_of(scan, tallies, true);
    return of_results ? of_results & statistics_of(scan, tallies, false) : 0;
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
            parameter ? cell_to_value(parameter, cell, NAN, &(struct error){0}) : NULL;
        if (!listed && cell_read(cell, '.', &(double){0}) == CELL_WORD)
            return true;
    }
    return false;
}

/* `column` is set to the one whose text raised the question. */
static enum verdict judge(struct scan *scan, size_t row, bool follows_summary, size_t *column)
{
    bool has_label = find_text(scan, label, column);
    scan->digits = has_label ? DIGITS_WITH_LABEL : DIGITS_WITHOUT;
    int statistics = row_statistics(scan, scan->all) | row_statistics(scan, scan->group);
    bool adds_up = statistics & (MEAN | SUM);
    if (has_label) {
        const char *text = scan->cells[*column];
        bool is_new = !json_object_get(scan->labels, text);
        bool is_under_numbers = scan->trials && scan->all[*column].count == (double)scan->trials;
        if (is_new && (adds_up || is_under_numbers || follows_summary)) {
            json_object_set_new_nocheck(scan->skipped, text, json_true());
            return SUMMARY;
        }
        json_object_set_new_nocheck(scan->labels, text, json_boolean(is_new));
        return json_object_get(scan->skipped, text) ? DOUBTFUL : is_new ? DOUBTFUL_IF_LAST : TRIAL;
    }
    /* A result alone, or the third of three round numbers, adds up by chance too often. */
    adds_up = adds_up && scan->trials > 2 && statistics_of(scan, scan->all, false) != UNTESTED;
    if ((statistics || statistics_of(scan, scan->all, true)) && find_text(scan, hint, column))
        return statistics && follows_summary ? SUMMARY : adds_up ? DOUBTFUL : DOUBTFUL_IF_LAST;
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

static bool fail_in_doubt(const struct table *table, size_t row, size_t column, struct error *error)
{
    return fail(error,
                "line %zu: \"%.80s\" may mark a summary of the other rows; if it does, remove the "
                "line, and if this is a trial, clear that cell",
                table_line(table, row), table_cell(table, row, column));
}

static bool scan_rows(struct scan *scan, bool *is_summary, struct error *error)
{
    const struct table *table = scan->table;
    const struct sheet_columns *columns = scan->columns;
    bool doubts_last = false;
    size_t first_column = table->columns; /* of a label in the first row */
    for (size_t row = 0, column = 0; row < table->rows; row++) {
        table_row(table, row, scan->cells);
        for (size_t i = 0; i < table->columns; i++)
            cell_read(scan->cells[i], table->decimal_mark, &scan->numbers[i]);
        bool is_ours = columns->is_export && columns->trial != NO_COLUMN &&
                       !isnan(scan->numbers[columns->trial]) && columns->state != NO_COLUMN &&
                       *scan->cells[columns->state];
        enum verdict verdict =
            is_ours ? TRIAL : judge(scan, row, row && is_summary[row - 1], &column);
        if (verdict == DOUBTFUL || (verdict == DOUBTFUL_IF_LAST && !doubts_last))
            fail_in_doubt(table, row, column, error);
        if (verdict == DOUBTFUL)
            return false;
        if ((is_summary[row] = verdict == SUMMARY)) {
            memset(scan->group, 0, table->columns * sizeof *scan->group);
            continue;
        }
        doubts_last = verdict == DOUBTFUL_IF_LAST;
        if (row == 0 && doubts_last)
            first_column = column;
        scan->trials++;
        count_trial(scan, scan->all);
        count_trial(scan, scan->group);
    }
    if (first_column < table->columns &&
        json_is_true(json_object_get(scan->labels, table_cell(table, 0, first_column))))
        return fail_in_doubt(table, 0, first_column, error);
    return !doubts_last;
}

bool summary_rows_find(const struct space *space, const struct table *table,
                       const struct sheet_columns *columns, bool *is_summary, struct error *error)
{
    AUTO_FREE const struct parameter **parameters = NEW(const struct parameter *, table->columns);
    AUTO_FREE const char **cells = NEW(const char *, table->columns);
    AUTO_FREE double *numbers = NEW(double, table->columns);
    AUTO_FREE struct tally *all = NEW(struct tally, table->columns);
    AUTO_FREE struct tally *group = NEW(struct tally, table->columns);
    AUTO_JSON json_t *labels = json_object();
    AUTO_JSON json_t *skipped = json_object();
    for (size_t i = 0; i < space->count; i++)
        if (columns->parameters[i] != NO_COLUMN)
            parameters[columns->parameters[i]] = &space->parameters[i];
    struct scan scan = {table,      columns, 0,       labels, skipped, 0,
                        parameters, cells,   numbers, all,    group};
    return scan_rows(&scan, is_summary, error);
}
