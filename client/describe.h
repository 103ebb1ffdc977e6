/* A spec in words, with its defaults filled in. */
#pragma once

#include "core/spec.h"

/* `command` is that of a typical trial, or not a list if the daemon runs none. */
void describe_spec(const struct spec *spec, const json_t *command);
