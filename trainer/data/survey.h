/* The facts about a source's input columns, gathered from its training rows. */
#pragma once

#include "trainer/data/plan.h"
#include "trainer/data/tally.h"

enum { MOST_COUNTED = 100000 }; /* distinct values of a column */

struct survey {
    struct plan *plan;
    const struct source *source;
    size_t period; /* columns this far apart are one quantity, at different steps */
    struct tally *tallies;
    struct vocabulary *vocabularies; /* of columns with words, and of likely ids; or NULL */
    struct value *values;
};

/* Also sets the plan's pixel gain, if the columns are pixels. */
bool survey_take(struct survey *survey, struct plan *plan, struct error *error);
void survey_clear(struct survey *survey);
