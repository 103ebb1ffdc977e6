/* What each rank does with its letters, and what rank 0 does to lead. */
#include "trainer/dist/downpour.h"

#include "core/memory.h"

#include <string.h>
#include <sys/param.h>

enum { ROWS_BETWEEN_LETTERS = 256 }; /* while rank 0 validates */

struct downpour {
    struct company company;
    struct world *world;
    struct training *training;
    struct post post;
    struct replica replica;
    struct server **servers; /* for each shard; nullptr where it lies elsewhere */
    bool stopped;

    /* Rank 0 only. */
    bool *heard;     /* [ranks] since the last orders */
    bool in_company; /* the warm start is over */
    size_t rows;     /* pushed in this epoch */
    double loss;     /* summed over them, and divided by the rows in an epoch */
    bool diverged;
};

static void count_push(struct downpour *self, const struct letter *request)
{
    struct heading heading = request->heading;
    self->heard[request->peer] = true;
    self->rows += heading.count;
    if (heading.count)
        self->diverged |= !optimizer_tally(self->training->optimizer, &self->loss,
                                           heading.score.loss / heading.count, heading.count);
}

static void read_letter(struct downpour *self, const struct letter *letter)
{
    size_t shard = letter->heading.index;
    switch (letter->heading.kind) {
    case KIND_SHARD:
        self->servers[shard] = server_create(self->training, letter);
        break;
    case KIND_ORDERS:
        replica_follow(&self->replica, letter);
        break;
    case KIND_REQUEST:
        server_answer(self->servers[shard], &self->post, letter);
        if (shard == 0)
            count_push(self, letter);
        break;
    case KIND_REPLY:
        replica_absorb(&self->replica, letter);
        break;
    default:
        self->stopped = true;
    }
}

/* No more than can have come at once, or quick replicas could keep a server from its own steps. */
static void read_letters(struct downpour *self)
{
    size_t most = self->world->ranks + 2 * self->world->servers;
    for (struct letter *letter; most-- && !self->stopped && (letter = post_receive(&self->post));) {
        read_letter(self, letter);
        post_recycle(&self->post, letter);
    }
}

/* From rank 0's copy of the weights, and the memory as of the last checkpoint. */
static void place_shard(struct downpour *self, size_t shard, size_t rank)
{
    const struct optimizer *optimizer = self->training->optimizer;
    size_t size = optimizer->space->size;
    struct range range = shard_range(size, shard, self->world->servers);
    struct letter *letter = post_draft(&self->post, (1 + optimizer->type->memory) * range.size);
    for (size_t i = 0; i <= optimizer->type->memory; i++) {
        const float *vector = i ? optimizer->memory + (i - 1) * size : optimizer->weights;
        memcpy(letter->payload + i * range.size, vector + range.first, range.size * sizeof(float));
    }
    struct heading heading = {.kind = KIND_SHARD,
                              .index = (uint32_t)shard,
                              .round = optimizer->progress.epochs,
                              .step = optimizer->progress.steps};
    letter->heading = heading;
    self->replica.links[shard] = (struct link){.server = rank};
    if (rank) {
        post_send(&self->post, rank, heading, letter);
    } else {
        read_letter(self, letter);
        post_recycle(&self->post, letter);
    }
}

/* A replica that has gone silent is left out until it pushes again. */
static void deal_rows(struct downpour *self, bool to_all)
{
    const struct world *world = self->world;
    struct heading heading = {.kind = KIND_ORDERS,
                              .round = self->training->optimizer->progress.epochs};
    for (size_t rank = 0; rank < world->ranks; rank++) {
        self->heard[rank] |= !rank || (to_all && self->in_company);
        heading.count += self->heard[rank];
    }
    for (size_t rank = 0; rank < world->ranks; rank++) {
        if (!self->heard[rank])
            continue;
        struct letter *letter = post_draft(&self->post, padded(world->servers));
        memset(letter->payload, 0, letter->size * sizeof(float));
        for (size_t shard = 0; shard < world->servers; shard++)
            letter->payload[shard] = self->replica.links[shard].server == 0;
        post_send(&self->post, rank, heading, letter);
        self->heard[rank] = false;
        heading.index++;
    }
    read_letters(self);
}

static void take_over_silent_shards(struct downpour *self)
{
    for (size_t shard = 0; shard < self->world->servers; shard++) {
        if (!self->replica.links[shard].awaited || !self->replica.links[shard].server)
            continue;
        fprintf(stderr,
                "hpstrain: note: rank %zu has not answered for %g seconds; its shard goes "
                "on at rank 0, from the last checkpoint\n",
                shard, self->world->patience);
        place_shard(self, shard, 0);
    }
    deal_rows(self, true);
}

static void await_replies(struct downpour *self)
{
    struct wait wait = {};
    while (!self->stopped && (read_letters(self), replica_awaits(&self->replica))) {
        world_nap(self->world, &wait);
        if (self->world->rank == 0 && wait.seconds > self->world->patience) {
            take_over_silent_shards(self);
            wait = (struct wait){};
        }
    }
}

static void request(struct downpour *self, bool push, uint32_t wants)
{
    await_replies(self);
    if (!self->stopped)
        replica_request(&self->replica, push, wants);
}

/* Stale weights cost accuracy, so a fetch may overlap only half of the steps until the next. */
static void step(struct downpour *self)
{
    const struct distribution_settings *settings = &self->training->options.distribution;
    replica_step(&self->replica);
    bool push = self->replica.steps % settings->push_every == 0;
    size_t since_fetch = self->replica.steps % settings->fetch_every;
    if (push || !since_fetch)
        request(self, push, since_fetch ? 0 : WANTS_WEIGHTS);
    if (since_fetch == settings->fetch_every / 2)
        await_replies(self);
    read_letters(self);
}

static void follow(struct downpour *self)
{
    for (struct wait wait = {.endless = true}; !self->stopped && !self->replica.rows;) {
        read_letters(self);
        world_nap(self->world, &wait);
    }
    request(self, false, WANTS_WEIGHTS);
    await_replies(self);
    while (!self->stopped)
        step(self);
}

/* Replicas are called in only once every server has answered, and so has its shard. */
static void start_servers(struct downpour *self)
{
    for (size_t shard = 0; shard < self->world->servers; shard++)
        place_shard(self, shard, shard);
    request(self, false, 0);
    await_replies(self);
}

static bool lead_epoch(struct company *company, double *loss, struct error *error)
{
    struct downpour *self = company->context;
    struct optimizer *optimizer = self->training->optimizer;
    size_t rows = optimizer->objective->rows;
    double warm_rows =
        (self->training->options.distribution.warm_start - (double)optimizer->progress.epochs) *
        (double)rows;
    if (!self->servers[0])
        start_servers(self);
    deal_rows(self, false);
    do {
        if (!self->in_company && (double)self->rows >= warm_rows) {
            self->in_company = true;
            deal_rows(self, true);
        }
        step(self);
    } while (self->rows + self->replica.unsent_rows < rows && !self->diverged);

    /* The checkpoint: the servers' weights and memory become the training's own. */
    request(self, true, WANTS_WEIGHTS | WANTS_MEMORY);
    await_replies(self);
    *loss = self->loss * (double)rows / (double)self->rows;
    self->loss = self->rows = 0;
    optimizer->progress.epochs++;
    return !self->diverged || optimizer_fail_diverged(optimizer, error);
}

/* The other replicas train on meanwhile. */
static struct score evaluate(struct company *company, const float *weights, const struct rows *rows)
{
    struct downpour *self = company->context;
    struct score total = {};
    for (size_t first = 0; first < rows->count; first += ROWS_BETWEEN_LETTERS) {
        struct batch batch = {.first = first,
                              .count = MIN(ROWS_BETWEEN_LETTERS, rows->count - first)};
        struct score score = learner_evaluate(self->training->learner, weights, rows, batch);
        total = (struct score){total.loss + score.loss, total.error + score.error};
        read_letters(self);
    }
    return total;
}

bool train_downpour(struct world *world, struct training *training, struct error *error)
{
    struct downpour self = {
        .company = {.context = &self,
                    .epoch = lead_epoch,
                    .evaluate = evaluate,
                    .saves_every_epoch = true},
        .world = world,
        .training = training,
        .servers = NEW(struct server *, world->servers),
        .heard = NEW(bool, world->ranks),
    };
    training_build(training, &self.company);
    post_open(&self.post, world);
    replica_open(&self.replica, training, &self.post);
    bool trained = world->rank || training_run(training, stdout, stderr, error);
    if (world->rank)
        follow(&self);
    replica_close(&self.replica);
    post_close(&self.post);
    for (size_t shard = 0; shard < world->servers; shard++)
        server_destroy(self.servers[shard]);
    free(self.servers);
    free(self.heard);
    return trained;
}
