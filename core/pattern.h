/* An objective's `pattern`: a regular expression, as Perl and Python write them, with one group. */
#pragma once

#include "core/error.h"

#include <stddef.h>

struct pattern;

struct pattern *pattern_compile(const char *source, struct error *error);
void pattern_destroy(struct pattern *pattern);

/* The group of the first match at or after `*offset`, which then moves past the match.
 * The caller frees it. NULL if there is none. */
char *pattern_next(struct pattern *pattern, const char *line, size_t *offset);
