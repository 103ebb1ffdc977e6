/* The distinct values of a column. Spellings that people mean as one value are one word: 1 and
 * 1.0; Male, male and "male."; accents composed or not. Words of one or two bytes keep their
 * case, which there tends to matter (a and A, Aa and AA). */
#pragma once

#include "trainer/data/source.h"

struct word {
    char *key;
    char *spelling; /* the most common so far, by majority vote */
    double number;  /* NaN unless it is one */
    size_t count, lead;
    size_t index;
};

/* Zero is an empty vocabulary. */
struct vocabulary {
    struct word **words;
    size_t count, capacity;
    void *tree;
};

/* Counts one more use of the value. */
void vocabulary_add(struct vocabulary *vocabulary, const struct value *value);
const struct word *vocabulary_find(const struct vocabulary *vocabulary, const struct value *value);

/* Restores a word that was saved. False if it is there already. */
bool vocabulary_restore(struct vocabulary *vocabulary, const char *key, const char *spelling);

/* Keeps the `most` commonest words, and numbers them in an order that no file's order affects. */
void vocabulary_settle(struct vocabulary *vocabulary, size_t most);
void vocabulary_clear(struct vocabulary *vocabulary);
