/* A replica's copy of the weights is the training's own, and the training's optimizer lends it the
 * order of rows, the dropout, the clipping and the schedule. */
#include "core/memory.h"
#include "trainer/dist/downpour.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

void replica_open(struct replica *replica, struct training *training, struct post *post)
{
    *replica = (struct replica){
        .training = training, .post = post, .links = NEW(struct link, post->world->servers)};
    for (size_t shard = 0; shard < post->world->servers; shard++)
        replica->links[shard].server = shard;
    parcel_open(&replica->parcel, post, training->optimizer->space);
}

void replica_close(struct replica *replica)
{
    parcel_close(&replica->parcel);
    free(replica->links);
}

void replica_follow(struct replica *replica, const struct letter *orders)
{
    struct optimizer *optimizer = replica->training->optimizer;
    struct heading heading = orders->heading;
    size_t rows = optimizer->objective->rows;
    optimizer->progress.epochs = heading.round;
    optimizer_shuffle(optimizer);
    replica->first = rows * heading.index / heading.count;
    replica->rows = MAX(rows * (heading.index + 1) / heading.count - replica->first, 1);
    replica->done = 0;
    for (size_t shard = 0; shard < replica->post->world->servers; shard++)
        if (orders->payload[shard] && replica->links[shard].server)
            replica->links[shard] = (struct link){};
}

static double fraction_done(const struct replica *replica)
{
    return replica->done ? fmin((double)replica->done / (double)replica->rows, 1) : 0;
}

static void apply(void *context, size_t first, size_t count, const float *gradient)
{
    const struct replica *replica = context;
    float *weights = replica->training->weights + first;
    replica->to_parcel.apply(replica->to_parcel.context, first, count, gradient);
    if (replica->training->options.distribution.fetch_every > 1) /* or a fetch undoes it at once */
        replica->training->engine->kernels->vectors->combine(
            &(struct operands){weights, weights, gradient, 1, -replica->rate}, 0, count);
}

/* One that is through with its slice starts it again. */
void replica_step(struct replica *replica)
{
    struct optimizer *optimizer = replica->training->optimizer;
    size_t at = replica->done % replica->rows;
    size_t full = MIN(optimizer->settings.batch_size, replica->rows);
    struct batch batch =
        optimizer_batch(optimizer, replica->first + at, MIN(full, replica->rows - at));
    batch.noise += 2 * replica->steps++; /* stays odd, and so never 0 */
    float share = (float)batch.count / (float)full;
    replica->to_parcel = parcel_add(&replica->parcel, share);
    replica->rate = share * optimizer->settings.learning_rate *
                    optimizer_pace(optimizer, fraction_done(replica));
    double loss =
        optimizer_descend(optimizer, batch, &(struct update){.apply = apply, .context = replica});
    replica->done += batch.count;
    replica->unsent_rows += batch.count;
    replica->unsent_loss += loss * (double)batch.count;
}

void replica_request(struct replica *replica, bool push, uint32_t wants)
{
    struct heading heading = {.kind = KIND_REQUEST,
                              .flags = wants,
                              .count = push ? replica->unsent_rows : 0,
                              .round = replica->training->optimizer->progress.epochs,
                              .fraction = fraction_done(replica),
                              .score.loss = replica->unsent_loss};
    for (; heading.index < replica->post->world->servers; heading.index++) {
        struct link *link = &replica->links[heading.index];
        struct letter *letter = heading.count ? parcel_take(&replica->parcel, heading.index)
                                              : post_draft(replica->post, 0);
        post_send(replica->post, link->server, heading, letter);
        link->awaited = true;
    }
    if (push)
        replica->unsent_loss = replica->unsent_rows = 0;
}

void replica_absorb(struct replica *replica, const struct letter *reply)
{
    const struct optimizer *optimizer = replica->training->optimizer;
    struct link *link = &replica->links[reply->heading.index];
    if (reply->peer != link->server) /* it answers too late, and its shard has moved */
        return;
    link->awaited = false;
    size_t size = optimizer->space->size;
    struct range range = shard_range(size, reply->heading.index, replica->post->world->servers);
    for (size_t i = 0; i * range.size < reply->size; i++) {
        float *vector = i ? optimizer->memory + (i - 1) * size : optimizer->weights;
        memcpy(vector + range.first, reply->payload + i * range.size, range.size * sizeof(float));
    }
}

bool replica_awaits(const struct replica *replica)
{
    for (size_t shard = 0; shard < replica->post->world->servers; shard++)
        if (replica->links[shard].awaited)
            return true;
    return false;
}
