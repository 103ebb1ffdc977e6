/* The former ends of ranges that have been widened, as the trials that pressed against them show.
 */
#pragma once

#include "core/sampler.h"

struct walls;

struct walls *walls_create(const struct space *space);
void walls_destroy(struct walls *walls);

/* Takes a history's trials in turn; an earlier one is from before the last change of the space.
 * Returns whether this one lies against a wall. */
bool walls_follow(struct walls *walls, const struct observation *trial, bool is_earlier);

/* If no trial has passed a wall, moves a proposal to the middle of what lies beyond it. A model
 * would only creep there, since it expects little of places far from all results. */
void walls_cross(const struct walls *walls, const struct question *question, double *point);
