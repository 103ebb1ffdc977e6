#include "trainer/dist/distribution.h"

#include "core/file.h"
#include "core/memory.h"
#include "trainer/options.h"

#include <string.h>
#include <unistd.h>

static const struct distribution_settings defaults = {
    .push_every = 1, .fetch_every = 1, .warm_start = 0.5, .patience = 10};

/* From this program's own folder: once installed, in the build folder, and for itself. */
static const char *const places[] = {"../libexec/hps/hpstrain-mpi", "dist/hpstrain-mpi",
                                     "hpstrain-mpi"};

static char *find_program(struct error *error)
{
    for (size_t i = 0; i < COUNT(places); i++) {
        AUTO_FREE char *path = sibling_program(places[i]);
        if (access(path, X_OK) == 0)
            return xstrdup(path);
    }
    fail(error, "--distribute: this hpstrain was built without MPI; install libopenmpi-dev and "
                "openmpi-bin, and build it again");
    return nullptr;
}

static bool settle_optimizer(struct options *options, struct error *error)
{
    bool downpour = options->distribution.strategy == STRATEGY_DOWNPOUR;
    if (!options_given(options, "optimizer"))
        options_set(options, "optimizer", downpour ? "adagrad" : "lbfgs");
    enum method method = options->optimizer.method;
    if (downpour && !method_descends(method))
        return fail(error, "--optimizer: downpour's servers apply adagrad, sgd or adam; for this "
                           "one, use --distribute model");
    if (!downpour && method != METHOD_LBFGS)
        return fail(error,
                    "--optimizer: sandblaster is lbfgs; for this one, use --distribute model");
    return !options->regularization.max_norm ||
           fail(error, "--max-norm: needs all of a unit's weights on one rank; leave it out, or "
                       "use --distribute model");
}

bool distribution_settle(struct options *options, struct error *error)
{
    struct distribution_settings *settings = &options->distribution;
    if (!settings->strategy)
        return true;
    settings->push_every = settings->push_every ? settings->push_every : defaults.push_every;
    settings->fetch_every = settings->fetch_every ? settings->fetch_every : defaults.fetch_every;
    settings->patience = settings->patience ? settings->patience : defaults.patience;
    if (!options_given(options, "warm-start"))
        settings->warm_start = defaults.warm_start;
    AUTO_FREE char *program = find_program(error);
    return program && (settings->strategy == STRATEGY_MODEL || settle_optimizer(options, error));
}

/* MPI would then either abort in its own words, or let each task train alone. */
static bool srun_left_tasks_apart()
{
    const char *tasks = getenv("SLURM_STEP_NUM_TASKS");
    return tasks && strtol(tasks, nullptr, 10) > 1 && !getenv("PMIX_RANK") && !getenv("PMI_RANK");
}

bool distribution_launch(const char *const *arguments, size_t count, struct error *error)
{
    if (srun_left_tasks_apart())
        return fail(error, "--distribute: srun did not connect its tasks; give it --mpi=pmix, or "
                           "set SLURM_MPI_TYPE=pmix");
    AUTO_FREE char *program = find_program(error);
    if (!program)
        return false;
    AUTO_FREE char **command = NEW(char *, count + 2);
    command[0] = program;
    memcpy(command + 1, arguments, count * sizeof *arguments);
    execv(program, command);
    return fail_errno(error, "cannot run %s", program);
}
