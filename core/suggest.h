/* "Did you mean": the nearest valid name to a wrong one. */
#pragma once

#include "core/error.h"

#include <stddef.h>

/* The index of `name` among `names`, or -1. */
int name_index(const char *name, const char *const *names, size_t count);

/* The name that `wrong` is probably a slip for, or nullptr if none is close. */
const char *nearest_name(const char *wrong, const char *const *names, size_t count);

/* Fails with `unknown WHAT "WRONG"`, followed by the nearest name or else the valid ones. */
bool fail_unknown(struct error *error, const char *what, const char *wrong,
                  const char *const *names, size_t count);
