#include "trainer/data/survey.h"

#include "core/memory.h"

#include <ctype.h>
#include <float.h>
#include <string.h>

enum {
    FEWEST_PIXELS = 64,
    FEW_COLUMNS = 4, /* are quicker to pick out of a row than the row is to read */
};

static bool tally_columns(struct survey *survey, struct error *error)
{
    const struct source *source = survey->source;
    for (size_t row = 0; row < source->rows; row++) {
        size_t count =
            survey->scheme->is_training[row] ? source_row(source, row, survey->values) : 0;
        for (const struct value *value = survey->values; value < survey->values + count; value++) {
            size_t column = value->column;
            if (survey->scheme->is_taken[column])
                continue;
            if (fabs(value->number) > FLT_MAX && !value->text)
                return source_check_number(source, row, value, error);
            tally_add(&survey->tallies[column < survey->period ? column : column % survey->period],
                      value);
        }
    }
    return true;
}

bool is_named_like_an_id(const char *name)
{
    size_t length = strlen(name);
    if (!length || strncmp(name, "Unnamed: ", 9) == 0 || strcasecmp(name, "index") == 0)
        return true;
    if (length < 2 || strcasecmp(name + length - 2, "id") != 0)
        return false;
    const unsigned char *id = (const unsigned char *)name + length - 2;
    return length == 2 || !isalpha(id[-1]) || (islower(id[-1]) && isupper(id[0]));
}

static bool may_be_an_id(const struct survey *survey, size_t column)
{
    const struct source *source = survey->source;
    const struct tally *tally = &survey->tallies[column];
    const struct encoding *encoding = &survey->scheme->encoding;
    size_t inputs = source->columns - (encoding->targets_inside ? encoding->target_count : 0);
    if (source->sparse || source->planes || tally->fractions || tally->numbers < 2 || inputs < 2)
        return false;
    const char *name = source->names ? source->names[column] : nullptr;
    if (name && is_named_like_an_id(name))
        return true;
    /* Under another name, it must number the rows. */
    bool ends_in_id = name && strlen(name) > 2 && strcasecmp(name + strlen(name) - 2, "id") == 0;
    if (column > 0 && !ends_in_id)
        return false;
    double first = source_value(source, 0, column).number;
    for (size_t row = 1; row < source->rows; row++)
        if (source_value(source, row, column).number != first + (double)row)
            return false;
    return first == 0 || first == 1;
}

static void count_words(struct survey *survey)
{
    const struct source *source = survey->source;
    AUTO_FREE size_t *columns = NEW(size_t, survey->period);
    size_t count = 0;
    for (size_t column = 0; column < survey->period; column++)
        if (survey->tallies[column].words || may_be_an_id(survey, column))
            columns[count++] = column;
    if (!count)
        return;
    survey->vocabularies = NEW(struct vocabulary, source->columns);
    for (size_t row = 0; row < source->rows; row++) {
        if (!survey->scheme->is_training[row])
            continue;
        if (count > FEW_COLUMNS)
            source_row(source, row, survey->values);
        for (size_t i = 0; i < count; i++) {
            struct vocabulary *vocabulary = &survey->vocabularies[columns[i]];
            struct value value = count > FEW_COLUMNS ? survey->values[columns[i]]
                                                     : source_value(source, row, columns[i]);
            if (value.kind != CELL_MISSING && vocabulary->count < MOST_COUNTED)
                vocabulary_add(vocabulary, &value);
        }
    }
}

bool survey_finds_id(const struct survey *survey, size_t column)
{
    if (!survey->vocabularies)
        return false;
    const struct tally *tally = &survey->tallies[column];
    size_t distinct = survey->vocabularies[column].count;
    return !tally->words && (2 * distinct > tally->numbers || distinct >= MOST_COUNTED);
}

static float gain_of_bytes(const struct scheme *scheme)
{
    const struct source *source = scheme->source;
    uint8_t brightest = 1;
    for (size_t i = 0; i < scheme->train.count && brightest < UINT8_MAX; i++) {
        const uint8_t *row = source->bytes + scheme->train.rows[i] * source->columns;
        for (size_t column = 0; column < source->columns; column++)
            brightest = row[column] > brightest ? row[column] : brightest;
    }
    return 1.0F / brightest;
}

/* Many columns on one scale, 0 to 1 or whole numbers up to 255, most of which use that range. */
static float gain_of_pixels(const struct survey *survey)
{
    const struct scheme *scheme = survey->scheme;
    size_t columns = 0, bright = 0;
    double brightest = 1;
    bool fractions = false;
    for (size_t column = 0; column < survey->period; column++) {
        const struct tally *tally = &survey->tallies[column];
        if (scheme->is_taken[column] || survey_finds_id(survey, column))
            continue;
        if (tally->numbers < scheme->train.count || tally->missing || tally->least < 0)
            return 0;
        brightest = fmax(brightest, tally->greatest);
        fractions |= tally->fractions;
        columns++;
    }
    for (size_t column = 0; column < survey->period; column++)
        bright += survey->tallies[column].greatest >= brightest / 2;
    bool enough = columns >= FEWEST_PIXELS || scheme->encoding.steps;
    return enough && brightest <= (fractions ? 1 : UINT8_MAX) && 2 * bright >= columns
               ? 1 / (float)brightest
               : 0;
}

bool survey_take(struct survey *survey, struct scheme *scheme, struct error *error)
{
    const struct source *source = scheme->source;
    size_t period = source->columns / (scheme->encoding.steps ? scheme->encoding.steps : 1);
    *survey = (struct survey){scheme, source, period, .tallies = NEW(struct tally, period),
                              .values = NEW(struct value, source->columns)};
    bool whole_rows = !scheme->encoding.targets_inside && !scheme->options->ignore;
    if (scheme->encoding.steps && !whole_rows)
        return fail(error, "%s: sequences have no columns to choose; give --target FILE",
                    source->name);
    if (source->bytes && whole_rows && (source->planes || source->columns >= FEWEST_PIXELS)) {
        scheme->encoding.pixel_gain = gain_of_bytes(scheme);
        return true;
    }
    if (!tally_columns(survey, error))
        return false;
    count_words(survey);
    scheme->encoding.pixel_gain = source->sparse ? 0 : gain_of_pixels(survey);
    return true;
}

void survey_clear(struct survey *survey)
{
    for (size_t column = 0; survey->vocabularies && column < survey->source->columns; column++)
        vocabulary_clear(&survey->vocabularies[column]);
    free(survey->vocabularies);
    free(survey->tallies);
    free(survey->values);
}
