/* Past trials in a table: what `hpsctl trials --csv` wrote, Optuna's trials_dataframe(), or a
 * spreadsheet with a column for each parameter and objective. */
#pragma once

#include "core/spec.h"
#include "core/table.h"

struct sheet;

/* Works out what each column holds. The spec and the table must outlive it. */
struct sheet *sheet_create(const struct spec *spec, const struct table *table, struct error *error);
void sheet_destroy(struct sheet *sheet);

/* Such a row, an average or a total, is not to be read. */
bool sheet_is_summary(const struct sheet *sheet, size_t row);

/* A row as trial.add takes it, or JSON null for one with no result, such as a running trial. */
json_t *sheet_read_row(struct sheet *sheet, size_t index, struct error *error);

/* The number that the row read last had in the study that exported it, or NaN. */
double sheet_row_trial(const struct sheet *sheet);

/* Tells what was left out of the rows read so far, or kept though it does not fit the space. */
void sheet_say_remarks(const struct sheet *sheet);

/* About how many bytes the row that was read last takes as JSON. */
size_t sheet_row_size(const struct sheet *sheet);
