/* Dates and timestamps as databases and spreadsheets write them, and what a net is told of them. */
#pragma once

/* How a column writes its dates. Models store these numbers. */
enum date_style {
    NOT_DATES,
    DATES_PLAIN, /* only those that leave no doubt, which the other styles take too */
    DATES_DAY_FIRST,
    DATES_MONTH_FIRST,
};

/* Days since 1970 by the clock as written, whatever its zone; NaN if the text is no date. */
double date_read(const char *text, enum date_style style);

const char *date_example(enum date_style style);

enum cycle { CYCLE_DAY, CYCLE_WEEK, CYCLE_YEAR, CYCLES };
extern const double cycle_days[CYCLES];

/* The sine and the cosine of a date's place in each cycle, or zeros if its bit is set in `idle`. */
enum { DATE_PHASES = 2 * CYCLES };
void date_phases(double days, unsigned idle, float phases[DATE_PHASES]);
