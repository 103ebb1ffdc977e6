/* Dates and timestamps, as databases and spreadsheets write them, and what a net is told of them.
 */
#pragma once

#include <stdbool.h>

/* How a column writes its dates. Models store these numbers. */
enum date_style {
    NOT_DATES,
    DATES_PLAIN, /* only forms that leave no doubt, which the other styles take too */
    DATES_DAY_FIRST,
    DATES_MONTH_FIRST,
};

/* Days since 1970 by the clock as written, whatever its zone; NaN if the text is no date. */
double date_read(const char *text, enum date_style style);

const char *date_example(enum date_style style);

/* The sine and the cosine of a date's place in the day, the week and the year. */
enum { DATE_PHASES = 6 };
void date_phases(double days, float phases[DATE_PHASES]);
