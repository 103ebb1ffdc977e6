/* A spec in words, with its defaults filled in. */
#pragma once

#include "core/spec.h"

/* {"params", "command"}, with each parameter at its default or else in the middle of its range. */
json_t *typical_trial(const struct spec *spec);

/* Names the parameters that no argument hands to the program, which may have been forgotten. */
void describe_unpassed(const struct spec *spec);

/* `command` is that of a typical trial, or not a list if the daemon runs none. */
void describe_spec(const struct spec *spec, const json_t *command);
