#include "trainer/dist/post.h"

#include "core/memory.h"

#include <string.h>

static_assert(sizeof(struct heading) == LINE * sizeof(float), "letters are counted in lines");

constexpr double patiences_to_part = 0.2; /* the results are out, so little is at stake */

void post_open(struct post *post, struct world *world)
{
    *post = (struct post){.world = world, .delayed = NEW(bool, world->ranks)};
    TAILQ_INIT(&post->outgoing);
    TAILQ_INIT(&post->incoming);
    TAILQ_INIT(&post->spare);
    MPI_Type_contiguous(sizeof(struct heading), MPI_BYTE, &post->line);
    MPI_Type_commit(&post->line);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
}

/* Fresh memory for each would cost more in page faults than the copy into it does. */
struct letter *post_draft(struct post *post, size_t size)
{
    struct letter *letter;
    TAILQ_FOREACH (letter, &post->spare, link)
        if (letter->capacity >= size && letter->capacity <= 2 * size)
            break;
    if (letter) {
        TAILQ_REMOVE(&post->spare, letter, link);
    } else {
        letter = (struct letter *)floats_create(sizeof *letter / sizeof(float) + size);
        letter->capacity = size;
    }
    letter->size = size;
    letter->request = MPI_REQUEST_NULL;
    return letter;
}

void post_recycle(struct post *post, struct letter *letter)
{
    if (letter)
        TAILQ_INSERT_HEAD(&post->spare, letter, link);
}

void post_send(struct post *post, size_t rank, struct heading heading, struct letter *letter)
{
    letter->heading = heading;
    letter->peer = rank;
    if (rank == post->world->rank)
        TAILQ_INSERT_TAIL(&post->incoming, letter, link);
    else if (MPI_Isend(&letter->heading, (int)(1 + letter->size / LINE), post->line, (int)rank, 0,
                       MPI_COMM_WORLD, &letter->request) == MPI_SUCCESS)
        TAILQ_INSERT_TAIL(&post->outgoing, letter, link);
    else
        post_recycle(post, letter);
}

void post_tell(struct post *post, size_t rank, struct heading heading)
{
    post_send(post, rank, heading, post_draft(post, 0));
}

enum journey { UNDER_WAY, ARRIVED, LOST };

static enum journey track(struct letter *letter)
{
    int done = 0;
    if (MPI_Test(&letter->request, &done, MPI_STATUS_IGNORE) != MPI_SUCCESS)
        return LOST;
    return done ? ARRIVED : UNDER_WAY;
}

static void recycle_sent(struct post *post)
{
    for (struct letter *letter = TAILQ_FIRST(&post->outgoing), *next; letter; letter = next) {
        next = TAILQ_NEXT(letter, link);
        if (track(letter) != UNDER_WAY) {
            TAILQ_REMOVE(&post->outgoing, letter, link);
            post_recycle(post, letter);
        }
    }
}

static void accept_announced(struct post *post)
{
    /* A probe that finds nothing lets MPI make progress, and only the next one sees the result. */
    for (int misses = 0; misses < 2;) {
        int found = 0, lines = 0;
        MPI_Message message;
        MPI_Status status;
        MPI_Improbe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &found, &message, &status);
        misses += !found;
        if (!found)
            continue;
        MPI_Get_count(&status, post->line, &lines);
        struct letter *letter = post_draft(post, (size_t)(lines - 1) * LINE);
        letter->peer = (size_t)status.MPI_SOURCE;
        if (MPI_Imrecv(&letter->heading, lines, post->line, &message, &letter->request) ==
            MPI_SUCCESS)
            TAILQ_INSERT_TAIL(&post->incoming, letter, link);
        else
            post_recycle(post, letter);
    }
}

struct letter *post_receive(struct post *post)
{
    recycle_sent(post);
    accept_announced(post);
    memset(post->delayed, 0, post->world->ranks * sizeof *post->delayed);
    for (struct letter *letter = TAILQ_FIRST(&post->incoming), *next; letter; letter = next) {
        next = TAILQ_NEXT(letter, link);
        enum journey journey = post->delayed[letter->peer] ? UNDER_WAY : track(letter);
        if (journey == UNDER_WAY) {
            post->delayed[letter->peer] = true;
            continue;
        }
        TAILQ_REMOVE(&post->incoming, letter, link);
        if (journey == ARRIVED)
            return letter;
        post_recycle(post, letter);
    }
    return nullptr;
}

/* Discards letters until `count` of a kind have come and all of this rank's have been taken. */
static bool drain(struct post *post, uint32_t kind, size_t count, double seconds)
{
    struct wait wait = {.endless = true};
    while ((count || !TAILQ_EMPTY(&post->outgoing)) && wait.seconds < seconds) {
        struct letter *letter = post_receive(post);
        count -= letter && letter->heading.kind == kind;
        post_recycle(post, letter);
        if (!letter)
            world_nap(post->world, &wait);
    }
    return wait.seconds < seconds;
}

static void tell_others(struct post *post, uint32_t kind)
{
    for (size_t rank = 1; rank < post->world->ranks; rank++)
        post_tell(post, rank, (struct heading){.kind = kind});
}

/* Every rank keeps receiving until all have sent their last, or those sends could not finish.
 *
 * Rank 0 says goodbye only once all others have, and until then they stay out of MPI_Finalize:
 * Open MPI 4.1's mpirun may crash or hang if it has to kill a rank in there. */
static bool part(struct post *post)
{
    double seconds = patiences_to_part * post->world->patience;
    if (post->world->rank) {
        if (drain(post, KIND_STOP, 0, seconds))
            post_tell(post, 0, (struct heading){.kind = KIND_GOODBYE});
        return drain(post, KIND_GOODBYE, 1, 2 * seconds);
    }
    tell_others(post, KIND_STOP);
    if (!drain(post, KIND_GOODBYE, post->world->ranks - 1, seconds))
        return false;
    tell_others(post, KIND_GOODBYE);
    return drain(post, KIND_STOP, 0, seconds);
}

void post_close(struct post *post)
{
    post->world->broken = !part(post);
    /* Letters that are still under way stay allocated: MPI may yet touch them. */
    for (struct letter *letter; (letter = TAILQ_FIRST(&post->spare));) {
        TAILQ_REMOVE(&post->spare, letter, link);
        floats_destroy((float *)letter);
    }
    MPI_Type_free(&post->line);
    free(post->delayed);
}
