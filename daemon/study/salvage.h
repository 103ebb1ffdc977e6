/* A later release may refuse a spec that an earlier one stored. The study then goes by the rest of
 * it: enough to read its trials and to finish those that run, but not to start any. */
#pragma once

#include "core/spec.h"

/* Never fails. If anything had to be left out, the spec's `refusal` says why. */
struct spec *salvage_spec(json_t *stored);
