/* Checks that a study's trials can start, before any does. It reads files and runs hpstrain. */
#pragma once

#include "core/spec.h"

/* `folder` and `environment` are those of the trials; nullptr stands for the caller's own. Unless
 * `account` is nullptr, it gets what the trainer, if used, takes each column of the data for. */
bool preflight(const struct spec *spec, const char *folder, const json_t *environment,
               struct text *account, struct error *error);
