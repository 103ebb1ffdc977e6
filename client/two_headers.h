/* Optuna's trials_dataframe(multi_index=True) is saved with "params" in one row and "lr" in the
 * next. */
#pragma once

#include "core/space.h"
#include "core/table.h"

/* Reads any table, which may be gzipped. Such rows are joined into the usual titles: "params_lr".
 */
struct table *two_headers_read(const char *path, const struct space *space, struct error *error);
