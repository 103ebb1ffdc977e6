/* Whether the numbers in a row of a table are statistics of the trials above it: of all, or of the
 * group since the last summary. A row is given as a number or NaN for each column. */
#pragma once

#include "client/sheet_columns.h"

/* The results below are sets of these. */
enum { IS_MEAN = 1, IS_SUM = 2, IS_LEAST = 4, IS_MOST = 8 };

struct tallies {
    const struct sheet_columns *columns;
    size_t trials;
    struct tally *all, *group; /* for each column */
};

struct tallies tallies_create(const struct sheet_columns *columns);
void tallies_clear(struct tallies *tallies);

void tallies_add_trial(struct tallies *tallies, const double *row);
void tallies_end_group(struct tallies *tallies);

/* What the row's results and parameters all are, to so many digits. */
int tallies_match(const struct tallies *tallies, const double *row, int digits);

/* What its results alone are, of all trials. */
int tallies_match_results(const struct tallies *tallies, const double *row, int digits);

/* Without one, a match rests on the results alone. */
bool tallies_have_varied_parameter(const struct tallies *tallies);

bool tallies_have_only_numbers(const struct tallies *tallies, size_t column);
