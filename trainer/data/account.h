/* Pieces of the account that tells the user what each column was taken for. */
#pragma once

#include "trainer/data/blob.h"
#include "trainer/data/vocabulary.h"

void account_column(struct blob *account, const struct source *source, size_t column);

/* The first few, in brackets. */
void account_words(struct blob *account, const struct vocabulary *vocabulary);

/* Neighbouring columns that were judged alike. In a wide or nameless file they share a line. */
struct run {
    const struct source *source;
    size_t first, last;
    struct blob verdict;
};

void account_extend(struct blob *account, struct run *run, size_t column, const char *verdict);
void account_finish(struct blob *account, struct run *run);
