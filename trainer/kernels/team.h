/* Threads that share out one short job after another.
 *
 * A job lasts tens of microseconds, far less than waking a thread takes, so helpers spin between
 * jobs and sleep only when none has come for a while. Each member has a part of its own, whose
 * weights stay in its cache; but the caller takes any part that nobody has started, so a machine
 * with fewer free cores than threads never waits for a helper to be scheduled. */
#pragma once

#include <stddef.h>

struct team;

typedef void team_job(void *context, size_t part, size_t parts);

/* The calling thread is a member. All members treat denormal numbers as zero from then on. */
struct team *team_create(size_t members);
void team_destroy(struct team *team);

size_t team_size(const struct team *team);

/* Runs every part of a job, in no more parts than `useful` or than there are members. */
void team_run(struct team *team, size_t useful, team_job *job, void *context);
