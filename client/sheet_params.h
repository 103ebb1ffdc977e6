/* The values that the trial in a row of a sheet was run with. */
#pragma once

#include "client/sheet_row.h"

/* `leftovers` are the parameters that had no column, or nullptr. If an active parameter has no
 * value, the error is ERROR_NOT_FOUND. */
json_t *sheet_params_read(struct sheet_row *row, const struct space *space, json_t *leftovers,
                          struct error *error);
