/* The servers, and rank 0 as their coordinator. */
#include "trainer/dist/sandblaster.h"

#include "core/memory.h"

#include <string.h>

struct sandblaster {
    struct objective objective; /* what a server's L-BFGS sees: its shard of the whole gradient */
    struct company company;
    struct world *world;
    struct training *training;
    struct post post;
    struct worker worker;
    bool stopped;

    /* Servers. */
    struct group group;
    struct optimizer *lbfgs;
    bool told_to_iterate;
    uint64_t round;
    const float *published; /* this round's weights */
    float *gradient;        /* this round's; nullptr once it is over */
    bool *counted;          /* for each portion */
    double loss;

    /* Rank 0. Other servers only cut up the batch, to know how many portions there are. */
    struct portions portions;
    struct heading task;
    size_t iterating; /* servers */
};

static void count_push(struct sandblaster *self, const struct letter *push)
{
    struct heading heading = push->heading;
    if (heading.round != self->round || !self->gradient || self->counted[heading.index])
        return;
    self->counted[heading.index] = true;
    space_combine(&self->objective.space, self->gradient, 1, self->gradient, 1, push->payload);
    heading.kind = KIND_RECEIPT;
    post_tell(&self->post, 0, heading);
}

static void send_shard(struct sandblaster *self, size_t rank, uint32_t kind)
{
    post_send(&self->post, rank, (struct heading){.kind = kind, .round = self->round},
              letter_with_copy(&self->post, self->published, self->objective.space.size));
}

static void read_letter(struct sandblaster *self, const struct letter *letter)
{
    struct heading heading = letter->heading;
    switch (heading.kind) {
    case KIND_SHARD:
        memcpy(self->lbfgs->weights, letter->payload, letter->size * sizeof(float));
        self->lbfgs->progress =
            (struct progress){heading.round, heading.step, .first_loss = heading.score.loss};
        break;
    case KIND_ITERATE:
        self->told_to_iterate = true;
        break;
    case KIND_ITERATED:
        worker_absorb(&self->worker, letter);
        self->iterating--;
        break;
    case KIND_ROUND_OVER:
        self->loss = heading.score.loss;
        self->gradient = nullptr;
        break;
    case KIND_PORTION:
        worker_accept(&self->worker, heading);
        break;
    case KIND_GIVEN_BACK:
        portions_give_back(&self->portions, letter->peer);
        break;
    case KIND_FETCH:
        send_shard(self, letter->peer, KIND_WEIGHTS);
        break;
    case KIND_WEIGHTS:
        worker_absorb(&self->worker, letter);
        break;
    case KIND_PUSH:
        count_push(self, letter);
        break;
    case KIND_RECEIPT:
        if (heading.round == self->task.round)
            portions_receipt(&self->portions, heading.index, heading.score);
        break;
    default:
        self->stopped = true;
    }
}

/* One each at first, so that the first ranks do not get all the large portions. */
static void hand_out(struct sandblaster *self)
{
    for (size_t turn = 0; turn < PORTIONS_HELD * self->world->ranks; turn++) {
        size_t rank = self->world->ranks - 1 - turn % self->world->ranks, index;
        if (!portions_assign(&self->portions, rank, &index))
            continue;
        struct heading heading = self->task;
        heading.index = (uint32_t)index;
        heading.first = self->portions.items[index].first;
        heading.count = (uint32_t)self->portions.items[index].rows;
        post_tell(&self->post, rank, heading);
    }
}

/* Reads one letter, or else hands out work and does some, or else naps. */
static void take_turn(struct sandblaster *self, struct wait *wait)
{
    struct letter *letter = post_receive(&self->post);
    if (letter) {
        read_letter(self, letter);
        post_recycle(&self->post, letter);
    } else if (self->world->rank == 0) {
        hand_out(self);
    }
    if (letter || worker_advance(&self->worker))
        *wait = (struct wait){};
    else
        world_nap(self->world, wait);
}

static struct score coordinate(struct sandblaster *self, struct heading task, size_t rows,
                               size_t receipts)
{
    self->task = task;
    self->task.kind = KIND_PORTION;
    self->task.round = self->round;
    portions_start(&self->portions, rows, receipts);
    for (struct wait wait = {}; self->portions.unfinished;)
        take_turn(self, &wait);
    return portions_total(&self->portions);
}

static void publish(struct sandblaster *self, const float *weights)
{
    self->published = weights;
    self->worker.newest_round = ++self->round;
}

static double gradient(struct objective *objective, const float *weights, struct batch batch,
                       float *sum, float *squares)
{
    struct sandblaster *self = (struct sandblaster *)objective;
    publish(self, weights);
    space_clear(&objective->space, sum);
    self->gradient = sum;
    portions_start(&self->portions, batch.count, self->world->servers);
    free(self->counted);
    self->counted = NEW(bool, self->portions.count);
    group_total(&self->group, 0); /* nobody may fetch before every server has published */

    if (self->world->rank == 0) {
        struct score score = coordinate(self, (struct heading){.step = batch.noise}, batch.count,
                                        self->world->servers);
        for (size_t server = 0; server < self->world->servers; server++)
            post_tell(&self->post, server,
                      (struct heading){.kind = KIND_ROUND_OVER, .score = score});
    }
    for (struct wait wait = {}; self->gradient;)
        take_turn(self, &wait);
    return self->loss;
}

static bool iterate(struct sandblaster *self, double *loss, struct error *error)
{
    self->told_to_iterate = false;
    bool sound = optimizer_epoch(self->lbfgs, loss, error);
    publish(self, self->lbfgs->weights);
    send_shard(self, 0, KIND_ITERATED);
    return sound;
}

/* Until the first letter, rank 0 may be pre-training for any length of time. */
static void follow(struct sandblaster *self)
{
    for (struct wait wait = {.endless = true}; !self->stopped;) {
        take_turn(self, &wait);
        if (self->told_to_iterate)
            iterate(self, &(double){0}, &(struct error){});
    }
}

static void start_servers(struct sandblaster *self)
{
    const struct training *training = self->training;
    struct progress progress = training->optimizer->progress;
    struct heading heading = {.kind = KIND_SHARD,
                              .round = progress.epochs,
                              .step = progress.steps,
                              .score.loss = progress.first_loss};
    for (size_t server = 0; server < self->world->servers; server++) {
        struct range range = shard_range(training->net.size, server, self->world->servers);
        post_send(&self->post, server, heading,
                  letter_with_copy(&self->post, training->weights + range.first, range.size));
    }
}

static bool lead_epoch(struct company *company, double *loss, struct error *error)
{
    struct sandblaster *self = company->context;
    struct wait wait = {};
    if (!self->round)
        start_servers(self);
    for (self->iterating = 0; self->iterating < self->world->servers; self->iterating++)
        post_tell(&self->post, self->iterating, (struct heading){.kind = KIND_ITERATE});
    while (!self->told_to_iterate)
        take_turn(self, &wait);
    bool sound = iterate(self, loss, error);
    while (self->iterating)
        take_turn(self, &wait);
    self->training->optimizer->progress = self->lbfgs->progress;
    return sound;
}

static struct score evaluate(struct company *company, const float *weights, const struct rows *rows)
{
    struct sandblaster *self = company->context;
    const struct training *training = self->training;
    if (self->round && weights == training->weights && rows == &training->data->validation)
        return coordinate(self, (struct heading){.flags = TO_VALIDATE}, rows->count, 1);
    return learner_evaluate(training->learner, weights, rows, (struct batch){.count = rows->count});
}

static void open_server(struct sandblaster *self, const struct optimizer_settings *settings)
{
    const struct world *world = self->world;
    const struct objective *whole = learner_objective(self->training->learner);
    bool serves = world->rank < world->servers;
    self->group = (struct group){world, .size = world->servers};
    MPI_Comm_split(MPI_COMM_WORLD, serves ? 0 : MPI_UNDEFINED, 0, &self->group.communicator);
    if (!serves)
        return;
    size_t size = shard_range(whole->space.size, world->rank, world->servers).size;
    self->objective =
        (struct objective){.space = {whole->space.engine, size, group_total, &self->group},
                           .rows = whole->rows,
                           .noisy = whole->noisy,
                           .gradient = gradient};
    self->lbfgs = optimizer_create(settings, &self->objective, floats_create(size));
}

bool train_sandblaster(struct world *world, struct training *training, struct error *error)
{
    struct sandblaster self = {
        .company = {.context = &self, .epoch = lead_epoch, .evaluate = evaluate},
        .world = world,
        .training = training,
    };
    /* The training's own optimizer only counts the epochs, and needs no history. */
    struct optimizer_settings settings = training->plan.optimizer;
    training->plan.optimizer.history = 0;
    training_build(training, &self.company);
    open_server(&self, &settings);
    post_open(&self.post, world);
    worker_open(&self.worker, training, &self.post);
    portions_open(&self.portions, world->ranks);

    bool trained = world->rank || training_run(training, stdout, stderr, error);
    if (world->rank)
        follow(&self);
    worker_close(&self.worker);
    post_close(&self.post);
    portions_close(&self.portions);
    floats_destroy(self.lbfgs ? self.lbfgs->weights : nullptr);
    optimizer_destroy(self.lbfgs);
    free(self.counted);
    return trained;
}
