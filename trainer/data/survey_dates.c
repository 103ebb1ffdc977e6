/* Whether a column of words holds dates, and how it writes them. That is a fact about the file, so
 * all rows have a say; only the scale is learnt from the training rows alone. */
#include "trainer/data/survey.h"

#include <sys/param.h>

enum { SAMPLE_WORDS = 100, DATES_PER_SLIP = 4 };

static bool is_mostly_dates(const struct vocabulary *vocabulary)
{
    size_t count = MIN(vocabulary->count, SAMPLE_WORDS), slips = 0;
    for (size_t i = 0; i < count; i++) {
        const char *word = vocabulary->words[i]->spelling;
        slips +=
            isnan(date_read(word, DATES_DAY_FIRST)) && isnan(date_read(word, DATES_MONTH_FIRST));
    }
    return count - slips > DATES_PER_SLIP * slips;
}

/* The column as one style reads it. */
struct reading {
    enum date_style style;
    struct tally tally;
    size_t misses;
};

static double read_as(struct reading *reading, struct value value, double plain, bool is_training)
{
    value.number = isnan(plain) ? date_read(value.text, reading->style) : plain;
    if (!isnan(value.number))
        value.kind = CELL_NUMBER;
    reading->misses += value.kind == CELL_WORD;
    if (is_training)
        tally_add(&reading->tally, &value);
    return value.number;
}

bool survey_dates(struct survey *survey, size_t column, enum date_style *style, struct error *error)
{
    const struct source *source = survey->source;
    *style = NOT_DATES;
    if (!is_mostly_dates(&survey->vocabularies[column]))
        return true;
    struct reading by_day = {.style = DATES_DAY_FIRST}, by_month = {.style = DATES_MONTH_FIRST};
    bool is_plain = true, differ = false;
    for (size_t row = 0; row < source->rows; row++) {
        struct value value = source->type->value(source, row, column);
        bool is_training = survey->scheme->is_training[row];
        double plain = date_read(value.text, DATES_PLAIN);
        double one = read_as(&by_day, value, plain, is_training);
        double other = read_as(&by_month, value, plain, is_training);
        is_plain &= !isnan(plain) || (isnan(one) && isnan(other));
        if (!differ && (differ = islessgreater(one, other))) {
            fail(error,
                 "\"%.60s\" may start with the day or the month; write dates as in 2024-12-31, "
                 "or leave the column out with --ignore",
                 value.text);
            source_blame(source, row, column, error);
        }
    }
    const struct reading *best = by_day.misses < by_month.misses ? &by_day : &by_month;
    *style = is_plain ? DATES_PLAIN : best->style;
    survey->tallies[column] = best->tally;
    return !differ || by_day.misses != by_month.misses;
}
