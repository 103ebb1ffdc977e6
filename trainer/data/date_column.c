#include "trainer/data/date_column.h"

#include <sys/param.h>

enum { SAMPLE_WORDS = 100, DATES_PER_SLIP = 4 };

/* The years 1700 and 2200. Beyond them, 4711-02 is more likely the number of an article. */
constexpr double earliest_likely = -98615;
constexpr double latest_likely = 84006;

/* A cycle counts only if two training rows lie this many days apart in it. A net that has seen one
 * time of day, or only Mondays, would answer wildly for any other. */
static const double least_distance[CYCLES] = {1e-6, 0.5, 7};

bool date_column_recognize(const struct vocabulary *vocabulary)
{
    size_t count = MIN(vocabulary->count, SAMPLE_WORDS), slips = 0, likely = 0;
    for (size_t i = 0; i < count; i++) {
        const char *word = vocabulary->words[i]->spelling;
        double days = fmax(date_read(word, DATES_DAY_FIRST), date_read(word, DATES_MONTH_FIRST));
        slips += isnan(days);
        likely += days >= earliest_likely && days < latest_likely;
    }
    /* As in the seasons 2011-12 and 2012-13. */
    if (slips && count <= FEW_LEVELS)
        return false;
    return likely > DATES_PER_SLIP * (count - likely);
}

static enum date_style commonest_style(const struct source *source, size_t column)
{
    ptrdiff_t lead = 0;
    for (size_t row = 0; row < source->rows; row++) {
        const char *text = source_value(source, row, column).text;
        lead += !isnan(date_read(text, DATES_DAY_FIRST));
        lead -= !isnan(date_read(text, DATES_MONTH_FIRST));
    }
    return lead > 0 ? DATES_DAY_FIRST : lead < 0 ? DATES_MONTH_FIRST : DATES_PLAIN;
}

bool date_column_check(const struct source *source, size_t column, enum date_style *style,
                       struct error *error)
{
    if (*style == DATES_PLAIN)
        *style = commonest_style(source, column);
    for (size_t row = 0; row < source->rows; row++) {
        struct value value = source_value(source, row, column);
        if (value.kind == CELL_MISSING || value.kind == CELL_PLACEHOLDER ||
            !isnan(date_read(value.text, *style)))
            continue;
        if (*style == DATES_PLAIN && !isnan(date_read(value.text, DATES_DAY_FIRST)))
            fail(error, "\"%.60s\" may start with the day or the month; write dates as in %s",
                 value.text, date_example(*style));
        else
            fail(error, "expected a date such as %s, got \"%.60s\"; correct it or leave it empty",
                 date_example(*style), value.text ? value.text : "a number");
        return source_blame(source, row, column, error);
    }
    return true;
}

bool date_column_learn(const struct scheme *scheme, struct feature *feature, struct tally *tally,
                       struct error *error)
{
    const struct source *source = scheme->source;
    feature->dates = DATES_PLAIN;
    if (!date_column_check(source, feature->column, &feature->dates, error))
        return false;
    *tally = (struct tally){};
    double first = NAN, distances[CYCLES] = {};
    for (size_t row = 0; row < source->rows; row++) {
        if (!scheme->is_training[row])
            continue;
        struct value value = source_value(source, row, feature->column);
        value.number = date_read(value.text, feature->dates);
        value.kind = isnan(value.number) ? CELL_MISSING : CELL_NUMBER;
        tally_add(tally, &value);
        first = isnan(first) ? value.number : first;
        for (size_t i = 0; i < CYCLES; i++)
            distances[i] = fmax(distances[i], fabs(remainder(value.number - first, cycle_days[i])));
    }
    for (size_t i = 0; i < CYCLES; i++)
        if (distances[i] < least_distance[i])
            feature->idle_cycles |= 1U << i;
    return true;
}
