/* Pieces of the account that tells the user what each column was taken for. */
#pragma once

#include "core/text.h"
#include "trainer/data/binding.h"

void account_column(struct text *account, const struct source *source, size_t column);

/* The first few, in brackets. */
void account_words(struct text *account, const struct vocabulary *vocabulary);

/* A line for each column with values that training did not meet, as M for male. False if none. */
bool account_new_words(struct text *account, const struct binding *binding);

/* Neighbouring columns that were judged alike. In a wide or nameless file they share a line. */
struct run {
    const struct source *source;
    size_t first, last;
    struct text verdict;
};

void account_extend(struct text *account, struct run *run, size_t column, const char *verdict);
void account_finish(struct text *account, struct run *run);
