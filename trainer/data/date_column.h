/* Columns of dates. How a column writes them is a fact about the file, so all rows have a say; its
 * scale and its cycles are learnt from the training rows alone. */
#pragma once

#include "trainer/data/scheme.h"
#include "trainer/data/tally.h"

/* Whether these are the words of a column of dates, perhaps with a few slips among them. */
bool date_column_recognize(const struct vocabulary *vocabulary);

/* Fails at the first cell that is no date in `*style`. If that is DATES_PLAIN, the column's own
 * dates may first settle whether the day or the month leads. */
bool date_column_check(const struct source *source, size_t column, enum date_style *style,
                       struct error *error);

/* Makes the feature one of dates, and tallies its column as days. */
bool date_column_learn(const struct scheme *scheme, struct feature *feature, struct tally *tally,
                       struct error *error);
