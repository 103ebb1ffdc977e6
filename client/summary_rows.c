/* A label is no proof, since "average" may be a note on a trial and "mean" a setting. Nor is
 * arithmetic, since a trial may lie in the middle of the others. So it takes two signs to skip a
 * row, and one alone is put to the user. */
#include "client/summary_rows.h"

#include "client/cell.h"
#include "client/glob.h"
#include "client/tallies.h"
#include "core/memory.h"

#include <math.h>
#include <string.h>

/* A mean is shown rounded. Without a label, more of its digits must agree. */
enum { DIGITS_WITH_LABEL = 2, DIGITS_WITHOUT = 3, MOST_FOOTER_ROWS = 5 };

#define STATISTIC "average|avg|mean|median|?(sub)total|sum|summary|overall|count|std|st?(d)dev|sd"

/* A whole cell such as "Average of 5 runs"; a word in one such as "sgd mean" or "best so far". */
static const char label[] = "?(grand |overall )@(" STATISTIC ")?(s)?([.:]| @(of |over |\\()*)";
static const char hint[] = "?(* )@(" STATISTIC "|@(min|max)?(imum)|best|worst)?([ .:]*)";

enum verdict { TRIAL, SUMMARY, DOUBTFUL, DOUBTFUL_IF_LAST };

struct scan {
    const struct table *table;
    const struct sheet_columns *columns;
    bool *is_summary;
    struct tallies tallies;
    size_t row;
    const char **cells; /* of that row */
    double *numbers;    /* of that row */
    size_t marked;      /* the column whose text raised the question */
};

/* Marks the first column with such text, other than a parameter's listed value. */
static bool mark_text(struct scan *scan, const char *pattern)
{
    for (size_t i = 0; i < scan->table->columns; i++) {
        const char *cell = scan->cells[i];
        const struct parameter *parameter = scan->columns->parameter_in[i];
        if (!isnan(scan->numbers[i]) || !matches_any_case(pattern, cell))
            continue;
        AUTO_JSON json_t *listed =
            parameter ? cell_to_value(parameter, cell, NAN, &(struct error){}) : nullptr;
        if (!listed && cell_read(cell, '.', &(double){0}) == CELL_WORD) {
            scan->marked = i;
            return true;
        }
    }
    return false;
}

static bool has_marked_text(const struct scan *scan, size_t row)
{
    return strcmp(table_cell(scan->table, row, scan->marked), scan->cells[scan->marked]) == 0;
}

enum use { UNUSED, ON_TRIAL, ON_SUMMARY };

static enum use last_use_of_text(const struct scan *scan)
{
    for (size_t row = scan->row; row--;)
        if (has_marked_text(scan, row))
            return scan->is_summary[row] ? ON_SUMMARY : ON_TRIAL;
    return UNUSED;
}

static bool text_recurs_below(const struct scan *scan)
{
    for (size_t row = scan->row + 1; row < scan->table->rows; row++)
        if (has_marked_text(scan, row))
            return true;
    return false;
}

static bool follows_summary(const struct scan *scan)
{
    return scan->row && scan->is_summary[scan->row - 1];
}

static enum verdict judge_labelled(const struct scan *scan)
{
    const struct tallies *above = &scan->tallies;
    if (scan->row == 0)
        return text_recurs_below(scan) ? TRIAL : DOUBTFUL;
    enum use use = last_use_of_text(scan);
    if (use == ON_TRIAL)
        return TRIAL;
    if (follows_summary(scan) || tallies_have_only_numbers(above, scan->marked))
        return SUMMARY;
    if (tallies_match(above, scan->numbers, DIGITS_WITH_LABEL) & (IS_MEAN | IS_SUM))
        return tallies_have_varied_parameter(above) ? SUMMARY : DOUBTFUL;
    return use == ON_SUMMARY ? DOUBTFUL : DOUBTFUL_IF_LAST;
}

static enum verdict judge_unlabelled(struct scan *scan)
{
    const struct tallies *above = &scan->tallies;
    int statistics = tallies_match(above, scan->numbers, DIGITS_WITHOUT);
    if (!statistics && !tallies_match_results(above, scan->numbers, DIGITS_WITHOUT))
        return TRIAL;
    /* A result alone, or the third of three round numbers, adds up by chance too often. */
    bool adds_up = statistics & (IS_MEAN | IS_SUM) && above->trials > 2 &&
                   tallies_have_varied_parameter(above);
    if (mark_text(scan, hint)) {
        if (last_use_of_text(scan) == ON_TRIAL)
            return TRIAL;
        if (statistics && follows_summary(scan))
            return SUMMARY;
        return adds_up ? DOUBTFUL : DOUBTFUL_IF_LAST;
    }
    /* The label may be in any language. */
    bool is_late = scan->row + MOST_FOOTER_ROWS >= scan->table->rows;
    return adds_up && is_late && mark_text(scan, "*") ? DOUBTFUL : TRIAL;
}

static bool is_exported(const struct scan *scan)
{
    const struct sheet_columns *columns = scan->columns;
    return columns->is_export && columns->trial != NO_COLUMN && columns->state != NO_COLUMN &&
           !isnan(scan->numbers[columns->trial]) && *scan->cells[columns->state];
}

static enum verdict judge(struct scan *scan)
{
    table_row(scan->table, scan->row, scan->cells);
    for (size_t i = 0; i < scan->table->columns; i++)
        cell_read(scan->cells[i], scan->table->decimal_marks[i], &scan->numbers[i]);
    if (is_exported(scan))
        return TRIAL;
    return mark_text(scan, label) ? judge_labelled(scan) : judge_unlabelled(scan);
}

static bool scan_rows(struct scan *scan, struct error *error)
{
    bool is_in_doubt = false; /* until a sure trial follows */
    for (; scan->row < scan->table->rows; scan->row++) {
        enum verdict verdict = judge(scan);
        if (verdict == SUMMARY) {
            scan->is_summary[scan->row] = true;
            tallies_end_group(&scan->tallies);
            continue;
        }
        if (verdict == DOUBTFUL || (verdict == DOUBTFUL_IF_LAST && !is_in_doubt))
            fail(error,
                 "line %zu: \"%.80s\" may mark a summary of the other rows; if it does, remove "
                 "the line, and if this is a trial, clear that cell",
                 table_line(scan->table, scan->row), scan->cells[scan->marked]);
        if (verdict == DOUBTFUL)
            return false;
        is_in_doubt = verdict == DOUBTFUL_IF_LAST;
        tallies_add_trial(&scan->tallies, scan->numbers);
    }
    return !is_in_doubt;
}

bool summary_rows_find(const struct table *table, const struct sheet_columns *columns,
                       bool *is_summary, struct error *error)
{
    AUTO_FREE const char **cells = NEW(const char *, table->columns);
    AUTO_FREE double *numbers = NEW(double, table->columns);
    struct scan scan = {.table = table,
                        .columns = columns,
                        .is_summary = is_summary,
                        .tallies = tallies_create(columns),
                        .cells = cells,
                        .numbers = numbers};
    bool is_sure = scan_rows(&scan, error);
    tallies_clear(&scan.tallies);
    return is_sure;
}
