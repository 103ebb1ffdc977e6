/* What a column holds, gathered a value at a time. */
#pragma once

#include "trainer/data/encoding.h"

#include <math.h>

enum { FEW_LEVELS = 20 }; /* a column with no more values than this may be a category */

/* Zero is an empty tally. */
struct tally {
    uint32_t numbers, words, placeholders, missing;
    bool fractions; /* some number is not whole */
    double least, greatest;
    double mean, squares; /* of deviations, by Welford's method */
};

static inline void tally_add(struct tally *tally, const struct value *value)
{
    if (value->kind != CELL_NUMBER) {
        tally->words += value->kind == CELL_WORD;
        tally->placeholders += value->kind == CELL_PLACEHOLDER;
        tally->missing += value->kind == CELL_MISSING;
        return;
    }
    double number = value->number, deviation = number - tally->mean;
    bool first = !tally->numbers++;
    tally->least = first || number < tally->least ? number : tally->least;
    tally->greatest = first || number > tally->greatest ? number : tally->greatest;
    tally->fractions = tally->fractions || number != floor(number);
    tally->mean += deviation / tally->numbers;
    tally->squares += deviation * (number - tally->mean);
}

static inline double inverse_or_one(double scale)
{
    return isnormal((float)scale) ? 1 / scale : 1;
}

static inline void tally_standardize(const struct tally *tally, struct feature *feature)
{
    feature->offset = tally->mean;
    feature->gain = tally->numbers ? inverse_or_one(sqrt(tally->squares / tally->numbers)) : 1;
}

/* Whether a column with some words in it is numbers with slips among them, not text. The
 * vocabulary holds its numbers as well as its words. */
static inline bool tally_is_numeric(const struct tally *tally, const struct vocabulary *vocabulary)
{
    enum { FEW_SLIPS = 2, NUMBERS_PER_SLIP = 20 };
    size_t slips = 0, repeated = 0;
    for (size_t i = 0; i < vocabulary->count; i++) {
        bool is_word = isnan(vocabulary->words[i]->number);
        slips += is_word;
        repeated += is_word && vocabulary->words[i]->count > 1;
    }
    if (vocabulary->count <= FEW_LEVELS && repeated == slips) /* as in 2, 3, 4, 5+ */
        return false;
    return tally->numbers >= (size_t)tally->words * NUMBERS_PER_SLIP ||
           (slips <= FEW_SLIPS && tally->numbers > 2 * (size_t)tally->words);
}
