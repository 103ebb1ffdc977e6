/* The states of trials and studies, as people are shown them. */
#pragma once

#include "client/terminal.h"

/* To people, a complete trial that breaks a constraint is "infeasible". */
const char *shown_state(const json_t *trial);

/* For the state of a study or a trial. */
enum style state_style(const char *state);
