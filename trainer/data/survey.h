/* The facts about a source's input columns, gathered from its training rows. */
#pragma once

#include "trainer/data/scheme.h"
#include "trainer/data/tally.h"

enum { MOST_COUNTED = 100000 }; /* distinct values of a column */

struct survey {
    struct scheme *scheme;
    const struct source *source;
    size_t period; /* columns this far apart are one quantity, at different steps */
    struct tally *tallies;
    struct vocabulary *vocabularies; /* of columns with words, and of likely ids; or nullptr */
    struct value *values;
};

/* Also sets the scheme's pixel gain, if the columns are pixels. */
bool survey_take(struct survey *survey, struct scheme *scheme, struct error *error);
void survey_clear(struct survey *survey);

/* As in id, user_id, UserID and "Unnamed: 0", but not in acid or paid. */
bool is_named_like_an_id(const char *name);

/* Whether a column holds whole numbers that name the rows and do not describe them. */
bool survey_finds_id(const struct survey *survey, size_t column);
