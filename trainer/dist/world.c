#include "trainer/dist/world.h"

#include "core/clock.h"
#include "core/memory.h"

#include <sched.h>

constexpr double yielding_seconds = 300e-6;
constexpr double longest_nap = 1e-3;
constexpr double nap_share = 0.125; /* of the wait so far: the most that a nap adds to it */
constexpr double longest_gap = 0.5; /* a longer one means that the whole job was suspended */
constexpr double patiences_until_despair = 30;

void world_nap(const struct world *world, struct wait *wait)
{
    double now = clock_steady();
    wait->seconds += wait->last ? fmin(now - wait->last, longest_gap) : 0;
    wait->last = now;
    if (!wait->endless && wait->seconds > patiences_until_despair * world->patience) {
        /* This lies deep within an optimizer's step, from where no error can be returned. */
        fprintf(stderr,
                "hpstrain: rank %zu has waited %.0f seconds for a rank that it needs, and "
                "gives up; --resume goes on from the last checkpoint\n",
                world->rank, wait->seconds);
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
    double nap = fmin(wait->seconds * nap_share, longest_nap);
    if (wait->seconds < yielding_seconds)
        sched_yield();
    else
        nanosleep(&(struct timespec){.tv_nsec = (long)(nap * 1e9)}, nullptr);
}

void world_await(const struct world *world, MPI_Request *request)
{
    struct wait wait = {};
    for (int done = 0; MPI_Test(request, &done, MPI_STATUS_IGNORE), !done;)
        world_nap(world, &wait);
}

double group_total(void *context, double part)
{
    const struct group *group = context;
    AUTO_FREE double *parts = NEW(double, group->size);
    MPI_Request request;
    MPI_Iallgather(&part, 1, MPI_DOUBLE, parts, 1, MPI_DOUBLE, group->communicator, &request);
    world_await(group->world, &request);
    double total = 0;
    for (size_t i = 0; i < group->size; i++)
        total += parts[i];
    return total;
}
