/* hpstrain-mpi: what each rank's hpstrain becomes when it is given --distribute. */
#include "core/memory.h"
#include "trainer/dist/world.h"
#include "trainer/kernels/random.h"

#include <math.h>
#include <sched.h>
#include <sys/param.h>
#include <sys/prctl.h>

/* Open MPI leaks, from libraries that are unloaded before LeakSanitizer could name them. */
int __lsan_is_turned_off();
int __lsan_is_turned_off()
{
    return 1;
}

static bool (*const strategies[])(struct world *, struct training *, struct error *) = {
    [STRATEGY_MODEL] = train_divided,
    [STRATEGY_DOWNPOUR] = train_downpour,
    [STRATEGY_SANDBLASTER] = train_sandblaster,
};

/* Each replica's gradient is stale by the others' steps. Past a few replicas only smaller steps
 * keep the error near one process's; and staleness acts as momentum (Mitliagkas et al. 2016). */
static void suit_defaults_to_replicas(struct training *training, size_t replicas)
{
    enum { FEW_REPLICAS = 3, SMALLEST_BATCH = 16 };
    struct optimizer_settings *settings = &training->plan.optimizer;
    if (!options_given(&training->options, "batch-size") && replicas > FEW_REPLICAS)
        settings->batch_size = MAX(settings->batch_size * FEW_REPLICAS / replicas, SMALLEST_BATCH);
    if (!options_given(&training->options, "momentum"))
        settings->momentum /= (double)replicas;
}

static bool prepare(struct world *world, struct training *training, int argc, char **argv,
                    struct error *error)
{
    struct options options;
    if (!options_parse(&options, (const char *const *)argv + 1, (size_t)argc - 1, error) ||
        !training_prepare(training, &options, error))
        return false;
    const struct distribution_settings *settings = &training->options.distribution;
    if (!settings->strategy)
        return fail(error, "--distribute: is required here; run hpstrain itself");
    if (settings->strategy == STRATEGY_DOWNPOUR)
        suit_defaults_to_replicas(training, world->ranks);
    world->patience = settings->patience;
    world->servers = settings->servers ? settings->servers : divide_up(world->ranks, 2);
    return world->servers <= world->ranks ||
           fail(error, "--servers: there are only %zu ranks", world->ranks);
}

/* What must be the same on every rank, whichever files it sees on its own machine. */
static uint64_t fingerprint(const struct training *training)
{
    const struct dataset *data = training->data;
    uint64_t hash = random_at(random_at(data->train.count, data->validation.count),
                              training->resumed.progress.steps);
    for (size_t i = 0; i < data->encoding_size; i++)
        hash = random_at(hash, (unsigned char)data->encoding[i]);
    return hash;
}

/* If any rank cannot start, none does. The first of those is left to say why. */
static bool all_are_ready(const struct world *world, const struct training *training, bool ready,
                          size_t *speaker, struct error *error)
{
    uint64_t own = ready ? fingerprint(training) | 1 : 0;
    AUTO_FREE uint64_t *all = NEW(uint64_t, world->ranks);
    MPI_Request request;
    MPI_Iallgather(&own, 1, MPI_UINT64_T, all, 1, MPI_UINT64_T, MPI_COMM_WORLD, &request);
    world_await(&(struct world){.patience = INFINITY}, &request);
    for (size_t rank = 0; rank < world->ranks; rank++) {
        if (all[rank] && all[rank] == all[0])
            continue;
        *speaker = rank;
        if (ready)
            fail(error, "its data or its model to resume differs from rank 0's");
        return rank && fail_within(error, "rank %zu", rank);
    }
    return true;
}

static void note_binding(const struct training *training)
{
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0 &&
        (size_t)CPU_COUNT(&allowed) < training->plan.threads)
        fprintf(stderr,
                "hpstrain: note: a rank's %zu threads are bound to fewer cores; give mpirun "
                "--bind-to none\n",
                training->plan.threads);
}

int main(int argc, char **argv)
{
    int provided, rank, ranks;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    prctl(PR_SET_TIMERSLACK, 1); /* or every short nap takes 50 microseconds more */

    struct world world = {.rank = (size_t)rank, .ranks = (size_t)ranks};
    struct training training = {};
    struct error error;
    size_t speaker = 0;
    bool done = prepare(&world, &training, argc, argv, &error);
    done = all_are_ready(&world, &training, done, &speaker, &error);
    if (done && rank == 0) {
        training_introduce(&training, stderr);
        note_binding(&training);
    }
    done = done && strategies[training.options.distribution.strategy](&world, &training, &error);
    training_close(&training);

    int status = done || world.rank != speaker ? EXIT_SUCCESS : error_exit_status(&error);
    if (status != EXIT_SUCCESS)
        fprintf(stderr, "hpstrain: %s\n", error.message);
    if (world.broken && rank == 0)
        fprintf(stderr, "hpstrain: note: the training is over, and some ranks do not answer\n");
    if (world.broken)
        MPI_Abort(MPI_COMM_WORLD, status);
    MPI_Finalize();
    return status;
}
