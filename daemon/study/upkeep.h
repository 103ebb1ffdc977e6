/* What a study needs done at a time rather than on an event: saving its clock, ending it when its
 * seconds are up, timing out asked trials, freeing an idle sampler, and clearing it away once it
 * is deleted. A study that needs none of these has no timer, so an idle daemon never wakes. */
#pragma once

#include "daemon/study/study.h"

/* Sets the study's alarm for the next such need. Call it after anything that may move that. */
void upkeep_plan(struct study *study);

/* Saves the study's clock, and applies what is due, now. */
void upkeep_run(struct study *study);

/* Starts nothing for the study for a moment, after a failure that may pass. */
void upkeep_hold(struct study *study);
