/* Tells the rows that sum up a table of trials, such as an "Average" under it, from the trials. */
#pragma once

#include "client/sheet_columns.h"

/* Sets `is_summary` for each row. Fails on one that may be either. */
bool summary_rows_find(const struct table *table, const struct sheet_columns *columns,
                       bool *is_summary, struct error *error);
