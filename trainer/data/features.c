/* What each input column is taken for, judged from the training rows alone. Numbers are
 * standardized, except where zeros are worth keeping for the kernels to skip: pixels share one
 * scale, and a sparse file's columns are only divided by their largest size. */
#include "core/memory.h"
#include "core/table.h"
#include "trainer/data/account.h"
#include "trainer/data/date_column.h"
#include "trainer/data/survey.h"

#include <float.h>
#include <string.h>

enum {
    FEW_CATEGORIES = 10,    /* more than this, each in under two rows on average, are free text */
    MOST_CATEGORIES = 1000, /* rarer ones than these get no input */
};

static bool leave_out(struct text *verdict, const char *reason)
{
    text_printf(verdict, "left out, %s", reason);
    return false;
}

static bool judge_words(const struct survey *survey, struct feature *feature, struct text *verdict)
{
    const struct tally *tally = &survey->tallies[feature->column];
    struct vocabulary *vocabulary = &survey->vocabularies[feature->column];
    size_t distinct = vocabulary->count,
           present = tally->words + tally->numbers + tally->placeholders;
    if (distinct == present || distinct >= MOST_COUNTED ||
        (distinct > FEW_CATEGORIES && 2 * distinct > present))
        return leave_out(verdict, "free text or names");
    if (distinct == 1 && !tally->missing)
        return leave_out(verdict, "always the same");
    vocabulary_settle(vocabulary, MOST_CATEGORIES);
    feature->categories = *vocabulary;
    *vocabulary = (struct vocabulary){};
    text_printf(verdict, "category, %s%zu value%s",
                distinct > MOST_CATEGORIES ? "its commonest " : "", feature->categories.count,
                distinct == 1 ? "" : "s");
    account_words(verdict, &feature->categories);
    return true;
}

static bool judge_numbers(const struct survey *survey, struct feature *feature,
                          struct text *verdict)
{
    const struct encoding *encoding = &survey->scheme->encoding;
    const struct tally *tally = &survey->tallies[feature->column % survey->period];
    size_t gaps = tally->missing + tally->placeholders;
    bool needed = encoding->steps || encoding->task == TASK_AUTOENCODE;
    bool is_empty = !tally->numbers && !encoding->steps;
    if (is_empty || (tally->least == tally->greatest && !tally->words && !gaps && !needed))
        return leave_out(verdict, is_empty ? "empty" : "always the same");
    tally_standardize(tally, feature);
    feature->flags_missing = gaps;
    if (feature->dates)
        text_printf(verdict, "date, as in %s", date_example(feature->dates));
    else
        text_printf(verdict, "number");
    if (gaps)
        text_printf(verdict, ", missing in %zu training row%s", gaps, gaps == 1 ? "" : "s");
    return true;
}

/* Whether the column becomes a feature. */
static bool judge(const struct survey *survey, struct feature *feature, struct text *verdict)
{
    const struct encoding *encoding = &survey->scheme->encoding;
    const struct tally *tally = &survey->tallies[feature->column % survey->period];
    if (feature->dates)
        return judge_numbers(survey, feature, verdict);
    if (survey_finds_id(survey, feature->column))
        return leave_out(verdict, "an identifier");
    if (encoding->pixel_gain) {
        feature->gain = encoding->pixel_gain;
        text_printf(verdict, "numbers on one scale, from 0 to %.0f", 1 / feature->gain);
        return true;
    }
    if (survey->source->sparse) {
        feature->gain = inverse_or_one(fmax(-tally->least, tally->greatest));
        text_printf(verdict, "sparse numbers");
        return tally->least || tally->greatest;
    }
    if (tally->words && !tally_is_numeric(tally, &survey->vocabularies[feature->column]))
        return judge_words(survey, feature, verdict);
    return judge_numbers(survey, feature, verdict);
}

static bool check_numbers(const struct survey *survey, size_t column, struct error *error)
{
    const struct source *source = survey->source;
    for (size_t row = 0; row < source->rows; row++) {
        struct value value = source_value(source, row, column);
        bool present = value.kind == CELL_WORD || value.kind == CELL_NUMBER;
        if (present && !source_check_number(source, row, &value, error))
            return false;
    }
    return true;
}

static bool judge_columns(struct survey *survey, struct error *error)
{
    struct scheme *scheme = survey->scheme;
    struct encoding *encoding = &scheme->encoding;
    const struct source *source = survey->source;
    struct run run = {.source = source};
    size_t capacity = 0;
    bool sound = true;
    for (size_t column = 0; sound && column < source->columns; column++) {
        struct tally *tally = &survey->tallies[column % survey->period];
        if (scheme->is_taken[column] || (source->sparse && !tally->numbers))
            continue;
        struct feature feature = {.column = column, .gain = 1};
        /* An autoencoder would have to print its dates again. */
        if (tally->words && encoding->task != TASK_AUTOENCODE &&
            date_column_recognize(&survey->vocabularies[column]))
            sound = date_column_learn(scheme, &feature, tally, error);
        AUTO_TEXT struct text verdict = {};
        bool used = judge(survey, &feature, &verdict);
        account_extend(&scheme->account, &run, column, verdict.bytes);
        if (!used)
            continue;
        feature.name = xstrdup(source->names ? source->names[column] : "");
        RESERVE(encoding->features, capacity, encoding->feature_count + 1);
        encoding->features[encoding->feature_count++] = feature;
        if (!feature.categories.count && !feature.dates &&
            (tally->words || fmax(-tally->least, tally->greatest) > FLT_MAX))
            sound = check_numbers(survey, column, error);
    }
    account_finish(&scheme->account, &run);
    return sound;
}

static int by_name(const void *first, const void *second)
{
    const struct feature *a = first, *b = second;
    int order = table_compare_names(a->name, b->name);
    return order ? order : a->column < b->column ? -1 : 1;
}

/* On one line, as all of hpstrain's errors are: the daemon passes on only the last. */
static bool fail_without_features(const struct scheme *scheme, struct error *error)
{
    AUTO_TEXT struct text verdicts = {};
    text_add_string(&verdicts, "");
    for (const char *line = scheme->account.bytes; line && *line; line = strchr(line, '\n') + 1)
        text_printf(&verdicts, " (%.*s)", (int)strcspn(line, "\n") - 2, line + 2);
    return fail(error, "%s: no column is left to learn from%s", scheme->source->name,
                verdicts.bytes);
}

bool scheme_choose_features(struct scheme *scheme, struct error *error)
{
    struct encoding *encoding = &scheme->encoding;
    struct survey survey;
    bool sound = survey_take(&survey, scheme, error) && judge_columns(&survey, error);
    survey_clear(&survey);
    if (!sound)
        return false;
    if (!encoding->feature_count)
        return fail_without_features(scheme, error);
    /* The order of a file's columns then changes nothing. An autoencoder prints them in order. */
    if (encoding->named && encoding->task != TASK_AUTOENCODE)
        qsort(encoding->features, encoding->feature_count, sizeof *encoding->features, by_name);
    encoding_place(encoding);
    return true;
}
