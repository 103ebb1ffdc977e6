/* First drafts of space.json. Each has a null "name" and "objective", to keep their places. */
#pragma once

#include "core/json.h"

/* For the bundled trainer. `target` may be nullptr. */
json_t *draft_for_data(const char *data, const char *target);

/* For a command as the user runs it today: each option with a number becomes a parameter around
 * that number, and seeds and output folders become the trial's own. */
json_t *draft_for_command(const char *const *words, size_t count);

/* For ask and tell. */
json_t *draft_for_caller();

/* Laid out for editing, one parameter a line. The caller frees it. */
char *draft_text(json_t *draft);
