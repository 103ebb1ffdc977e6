/* The exchanges within a pass, and the run itself. */
#include "trainer/dist/divided.h"

static void gather(const struct peers *peers, struct matrix values, size_t rows, size_t units)
{
    struct division *self = (struct division *)peers;
    struct packing *all = &self->received;
    for (size_t rank = 0; rank < peers->count; rank++)
        packing_allot(all, rank, rows * columns_of(peers, units, rank).count);
    struct share own = columns_of(peers, units, peers->rank);
    matrix_copy(packing_block(all, peers->rank, own.count), matrix_from(values, 0, own.first), rows,
                own.count);

    MPI_Request request;
    MPI_Iallgatherv(MPI_IN_PLACE, 0, MPI_FLOAT, all->floats, all->counts, all->places, MPI_FLOAT,
                    MPI_COMM_WORLD, &request);
    world_await(self->group.world, &request);
    for (size_t rank = 0; rank < peers->count; rank++) {
        struct share share = columns_of(peers, units, rank);
        if (rank != peers->rank)
            matrix_copy(matrix_from(values, 0, share.first), packing_block(all, rank, share.count),
                        rows, share.count);
    }
}

/* The sums are taken here, in the order of ranks, so that a run can be repeated to the bit. */
static void sum(const struct peers *peers, struct matrix values, size_t rows, size_t units)
{
    struct division *self = (struct division *)peers;
    struct packing *sent = &self->sent, *received = &self->received;
    struct share own = columns_of(peers, units, peers->rank);
    for (size_t rank = 0; rank < peers->count; rank++) {
        struct share share = columns_of(peers, units, rank);
        size_t travelling = rank == peers->rank ? 0 : rows;
        packing_allot(sent, rank, travelling * share.count);
        packing_allot(received, rank, travelling * own.count);
        matrix_copy(packing_block(sent, rank, share.count), matrix_from(values, 0, share.first),
                    travelling, share.count);
    }

    MPI_Request request;
    MPI_Ialltoallv(sent->floats, sent->counts, sent->places, MPI_FLOAT, received->floats,
                   received->counts, received->places, MPI_FLOAT, MPI_COMM_WORLD, &request);
    world_await(self->group.world, &request);
    sweep_kernel *combine = self->training->engine->kernels->vectors->combine;
    for (size_t rank = 0; rank < peers->count; rank++) {
        for (size_t row = 0; rank != peers->rank && row < rows; row++) {
            float *total = matrix_row(values, row) + own.first;
            combine(&(struct operands){total, total,
                                       matrix_row(packing_block(received, rank, own.count), row), 1,
                                       1},
                    0, own.count);
        }
    }
}

bool train_divided(struct world *world, struct training *training, struct error *error)
{
    struct division self = {
        .peers = {world->rank, world->ranks, gather, sum},
        .company = {.context = &self,
                    .peers = world->ranks > 1 ? &self.peers : nullptr,
                    .take_share = divided_take_share,
                    .write_model = divided_write_model},
        .group = {world, MPI_COMM_WORLD, world->ranks},
        .training = training,
        .sent = packing_for(world->ranks),
        .received = packing_for(world->ranks),
    };
    training_build(training, &self.company);
    struct space *space = &learner_objective(training->learner)->space;
    space->total = group_total;
    space->context = &self.group;

    FILE *quiet = fopen("/dev/null", "we");
    bool trained =
        training_run(training, world->rank ? quiet : stdout, world->rank ? quiet : stderr, error);
    fclose(quiet);
    packing_clear(&self.sent);
    packing_clear(&self.received);
    return trained;
}
