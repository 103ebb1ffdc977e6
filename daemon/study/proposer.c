#include "daemon/study/proposer.h"

#include "core/hash.h"
#include "core/memory.h"
#include "daemon/disk.h"
#include "daemon/search/search.h"
#include "daemon/study/budget.h"
#include "daemon/study/digest.h"
#include "store/trials.h"

#include <math.h>

enum {
    PAGE_TRIALS = 1000, /* read at a time, so that other errands get their turn */
    RELATED_TRIALS = 2000,
};

constexpr double source_growth = 1.2;

struct proposer {
    struct study *study;
    struct spec *spec;
    struct search *search;
    struct history *history;
    int64_t length_since; /* earlier trials' curves tell nothing of how today's go on */
    struct trials inbox;  /* finished while another thread had the history */
    struct history **related;
    size_t related_count, related_tried;
    uint64_t related_stamp;

    /* While preparing. */
    struct errand errand;
    int64_t source; /* the related study that is being read */
    struct spec *source_spec;
    void (*ready)(void *context, const struct error *error);
    void *context;

    /* While proposing. */
    struct proposal *proposal;
    struct question question;
};

bool proposer_needs_history(const struct spec *spec)
{
    return search_reads_history(spec) || isfinite(spec->space->size);
}

/* A study of `warm_start`, if it is still there and has something to teach. */
static const struct study *find_source(const struct study *study, size_t index)
{
    const char *name = json_string_value(json_array_get(study->spec->warm_start, index));
    const struct study *source = study_find(study->daemon, name, nullptr);
    bool fits = source && space_overlaps(study->spec->space, source->spec->space) &&
                goals_transfer(&study->spec->goals, &source->spec->goals, &(struct goals){});
    return fits ? source : nullptr;
}

/* Changes when a source is worth reading again: it is gone, ended, updated, or a fifth larger. */
static uint64_t stamp_sources(const struct study *study)
{
    uint64_t stamp = 0;
    for (size_t i = 0; i < json_array_size(study->spec->warm_start); i++) {
        const struct study *source = find_source(study, i);
        if (!source)
            continue;
        double size = (double)budget_trials_finished(&source->progress);
        if (source->progress.state == STUDY_RUNNING)
            size = log1p(size) / log(source_growth);
        stamp = hash_mix(hash_mix(stamp, source->record.id), source->progress.revision);
        stamp = hash_mix(stamp, (uint64_t)size);
    }
    return stamp;
}

static struct proposer *create(struct study *study)
{
    struct proposer *proposer = NEW(struct proposer, 1);
    proposer->study = study;
    proposer->spec = spec_retain(study->spec);
    proposer->history = history_create(study->spec->space, &study->spec->goals);
    proposer->history->space_since = study->progress.space_since;
    proposer->length_since = study->progress.length_since;
    proposer->related = NEW(struct history *, json_array_size(study->spec->warm_start));
    proposer->related_stamp = stamp_sources(study);
    return proposer;
}

void proposer_destroy(struct proposer *proposer)
{
    if (!proposer)
        return;
    if (proposer->search)
        search_destroy(proposer->search);
    for (size_t i = 0; i < proposer->related_count; i++)
        history_destroy(proposer->related[i]);
    free(proposer->related);
    history_destroy(proposer->history);
    trials_clear(&proposer->inbox);
    spec_release(proposer->spec);
    free(proposer);
}

/* Without a store at hand, a trial that has a curve or comes out of turn is left to be read. */
static void follow(struct proposer *proposer, const struct trial *trial, struct store *store)
{
    const struct spec *spec = proposer->spec;
    bool has_curve = search_reads_history(spec) && trial->number >= proposer->length_since &&
                     digest_wants_curve(spec, trial);
    if (trial->order != (int64_t)proposer->history->count + 1 || (has_curve && !store))
        return;
    history_add_trial(proposer->history, &spec->goals, trial);
    if (has_curve)
        digest_read_curve(&proposer->history->observations[trial->order - 1], store,
                          proposer->study->record.id, spec);
}

static void absorb(struct proposer *proposer, struct trials *trials, struct store *store)
{
    for (size_t i = 0; i < trials->count; i++)
        follow(proposer, trials->items[i], store);
    trials_clear(trials);
}

static struct trial *outline(const struct trial *trial)
{
    struct trial *copy = trial_create(trial->number, xstrdup(trial->params));
    copy->state = trial->state;
    copy->metrics = json_incref(trial->metrics);
    copy->step = trial->step;
    copy->started = trial->started;
    copy->seconds = trial->seconds;
    copy->was_given_up = trial->was_given_up;
    copy->order = trial->order;
    return copy;
}

void proposer_observe(struct study *study, const struct trial *trial)
{
    if (!trial_is_finished(trial->state) || !proposer_needs_history(study->spec))
        return;
    if (!study->proposer && trial->order == 1)
        study->proposer = create(study);
    struct proposer *proposer = study->proposer;
    if (!proposer || proposer->spec != study->spec)
        return;
    if (!study->is_proposing) {
        absorb(proposer, &proposer->inbox, nullptr);
        follow(proposer, trial, nullptr);
    } else if (proposer->inbox.count < PAGE_TRIALS) {
        trials_add(&proposer->inbox, outline(trial));
    }
}

static bool read_page(void *context, struct store *store, struct error *error)
{
    struct proposer *proposer = context;
    size_t before = proposer->history->count;
    struct trials page = {};
    store_finished_after(store, proposer->study->record.id, (int64_t)before, PAGE_TRIALS, &page);
    absorb(proposer, &page, store);
    return proposer->history->count > before ||
           fail_as(error, ERROR_FAILED, "some of the study's trials are no longer in the database");
}

static bool read_related(void *context, struct store *store, struct error *error)
{
    struct proposer *proposer = context;
    const struct goals *own = &proposer->source_spec->goals;
    struct goals goals;
    goals_transfer(&proposer->spec->goals, own, &goals);
    struct history *history = history_create(proposer->spec->space, &goals);
    digest_load(history, store, proposer->source, own, &goals, RELATED_TRIALS);
    proposer->related[proposer->related_count++] = history;
    return true;
}

static void after_reading(void *context, const struct error *error)
{
    struct proposer *proposer = context;
    struct study *study = proposer->study;
    spec_release(proposer->source_spec);
    proposer->source_spec = nullptr;
    if (!error) {
        proposer_prepare(study, proposer->ready, proposer->context);
        return;
    }
    study->proposer = nullptr;
    proposer->ready(proposer->context, error);
    proposer_destroy(proposer);
}

static bool pick_source(struct proposer *proposer)
{
    while (proposer->related_tried < json_array_size(proposer->spec->warm_start)) {
        const struct study *source = find_source(proposer->study, proposer->related_tried++);
        if (source) {
            proposer->source = source->record.id;
            proposer->source_spec = spec_retain(source->spec);
            return true;
        }
    }
    return false;
}

void proposer_prepare(struct study *study, void (*ready)(void *context, const struct error *error),
                      void *context)
{
    if (!study->proposer || study->proposer->spec != study->spec ||
        study->proposer->related_stamp != stamp_sources(study)) {
        proposer_destroy(study->proposer);
        study->proposer = create(study);
    }
    struct proposer *proposer = study->proposer;
    absorb(proposer, &proposer->inbox, nullptr);
    bool is_behind = proposer_needs_history(study->spec) &&
                     (int64_t)proposer->history->count < budget_trials_finished(&study->progress);
    if (!is_behind && !pick_source(proposer)) {
        ready(context, nullptr);
        return;
    }
    proposer->ready = ready;
    proposer->context = context;
    proposer->errand = (struct errand){
        .run = is_behind ? read_page : read_related, .done = after_reading, .context = proposer};
    disk_submit(study->daemon->disk, &proposer->errand);
}

/* Finds out whether the history, the pending points and the new one fill a finite space. */
static void count_points(const struct proposer *proposer, struct proposal *proposal)
{
    const struct history *history = proposer->history;
    double untried = history->space->size - (double)history_distinct(history);
    if (untried > (double)proposal->pending_count + 1)
        return;
    struct history *fresh = history_create(history->space, &proposer->spec->goals);
    for (size_t i = 0; i < proposal->pending_count; i++)
        if (!history_contains(history, proposer->question.pending[i]))
            history_append(fresh, proposer->question.pending[i], proposal->pending_in_space[i]);
    proposal->is_repeat = (double)history_distinct(fresh) >= untried;
    history_append(fresh, proposal->point, !history_contains(history, proposal->point));
    proposal->is_last = (double)history_distinct(fresh) >= untried;
    history_destroy(fresh);
}

static void think(void *context)
{
    struct proposer *proposer = context;
    struct proposal *proposal = proposer->proposal;
    size_t dimensions = proposer->spec->space->count;
    AUTO_FREE const double **pending = NEW(const double *, proposal->pending_count);
    for (size_t i = 0; i < proposal->pending_count; i++)
        pending[i] = proposal->pending + i * dimensions;
    proposer->question.pending = pending;
    if (!proposer->search)
        proposer->search = search_create(proposer->spec);
    proposal->point = NEW(double, dimensions);
    search_propose(proposer->search, &proposer->question, proposal->point);
    count_points(proposer, proposal);
}

static void answer(void *context)
{
    struct proposal *proposal = ((struct proposer *)context)->proposal;
    proposal->done(proposal->context);
}

void proposer_propose(struct study *study, struct proposal *proposal)
{
    struct proposer *proposer = study->proposer;
    struct progress progress = study_progress(study);
    double seconds = progress.budget_seconds;
    proposer->proposal = proposal;
    proposer->question = (struct question){
        .spec = proposer->spec,
        .history = proposer->history,
        .pending_count = proposal->pending_count,
        .related = (const struct history *const *)proposer->related,
        .related_count = proposer->related_count,
        .seed = study->record.seed,
        .trial = proposal->trial,
        .is_pinned = proposal->is_pinned,
        .time_spent = seconds ? progress.seconds / seconds : NAN,
    };
    if (search_reads_history(study->spec)) {
        daemon_offload(study->daemon, think, answer, proposer);
    } else {
        /* It takes less time than waking a thread would. */
        think(proposer);
        answer(proposer);
    }
}
