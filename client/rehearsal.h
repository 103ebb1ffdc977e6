/* What a trial would make of some old output, found with the supervisor's own reader. */
#pragma once

#include "core/spec.h"

/* Adds "reports" and "result" to `findings`, or fails as the trial would. "-" is standard input. */
bool rehearsal_read(const struct spec *spec, const char *path, json_t *findings,
                    struct error *error);
void rehearsal_print(const struct spec *spec, const json_t *findings);
