/* A value of a categorical with few values is a kind of trial. An optimizer or a schedule can be
 * slow to start in a way that no other trial gives a hint of, and pruning hides the ends of the
 * trials that it stops. So each kind has to be given its chance. */
#pragma once

#include "daemon/search/precedents.h"

/* Whether a trial of each of a curve's kinds has been seen to the end. */
bool kinds_are_known(const struct precedents *precedents, const struct curve *curve);

/* Whether a curve keeps up with the best finisher of one of its kinds, which from here on made up
 * most of its gap to the rival. */
bool kinds_excuse_gap(const struct precedents *precedents, const struct curve *curve,
                      const struct curve *rival, size_t objective);
