/* study.importance and study.advice: the store gives a digest, and the pool thinks about it. */
#include "core/memory.h"
#include "daemon/api/methods.h"
#include "daemon/search/advice.h"
#include "daemon/study/digest.h"
#include "store/trials.h"

/* Advice is asked for with every `hpsctl status`. */
enum { ADVICE_TRIALS = 400, IMPORTANCE_TRIALS = 5000 };

/* Besides the latest. The first show the rest of the space, and how far the search has come. */
enum { FIRST_TRIALS = 200, BEST_TRIALS = 100 };

static const char chance_warning[] =
    "the results may differ only by chance, so these shares mean little; more trials may tell";

struct insight {
    struct call *call;
    struct errand errand;
    struct spec *spec;
    struct history *history;
    int64_t latest;
    int objective;
    void (*think)(void *insight);
    json_t *result; /* or nullptr, and the call's error */
};

static void think_advice(void *context)
{
    struct insight *insight = context;
    insight->result = json_pack("{so}", "advice", advice_compute(insight->spec, insight->history));
}

static void think_importance(void *context)
{
    struct insight *insight = context;
    const struct space *space = insight->spec->space;
    AUTO_FREE double *shares = NEW(double, space->count);
    bool may_be_chance;
    if (!importance_compute(insight->history, insight->objective, shares, &may_be_chance,
                            &insight->call->error))
        return;
    json_t *ranked = json_object();
    for (size_t place = 0; place < space->count; place++) {
        size_t largest = 0;
        for (size_t i = 0; i < space->count; i++)
            largest = shares[i] > shares[largest] ? i : largest;
        json_object_set_new(ranked, space->names[largest], json_finite(shares[largest]));
        shares[largest] = -1;
    }
    insight->result = json_pack("{s:o, s:s*}", "importance", ranked, "warning",
                                may_be_chance ? chance_warning : nullptr);
}

static void reply(void *context)
{
    AUTO_FREE struct insight *insight = context;
    if (insight->result)
        call_reply(insight->call, insight->result);
    else
        call_fail(insight->call, &insight->call->error);
    history_destroy(insight->history);
    spec_release(insight->spec);
}

static void read_trials(struct insight *insight, struct store *store, int64_t study)
{
    struct trials trials = {};
    store_finished_after(store, study, 0, FIRST_TRIALS, &trials);
    store_digest(store, study, nullptr, BEST_TRIALS, insight->latest, &trials);
    for (size_t i = 0; i < trials.count; i++)
        if (trials.items[i]->order > (int64_t)insight->history->count)
            history_add_trial(insight->history, &insight->spec->goals, trials.items[i]);
    trials_clear(&trials);
}

static bool load(void *context, struct store *store, struct error *error)
{
    struct insight *insight = context;
    struct history *history = insight->history;
    int64_t study = insight->call->study->record.id;
    read_trials(insight, store, study);

    /* One whole curve is enough to measure the pruned trials against. */
    struct observation *best = nullptr;
    for (size_t i = 0; i < history->count; i++) {
        struct observation *trial = &history->observations[i];
        if (trial->state == TRIAL_COMPLETE && trial->step > 0 &&
            (!best || trial->losses[insight->objective] < best->losses[insight->objective]))
            best = trial;
    }
    if (best)
        digest_read_curve(best, store, study, insight->spec);
    return true;
}

static void after_loading(void *context, const struct error *error)
{
    struct insight *insight = context;
    if (!error) {
        daemon_offload(insight->call->daemon, insight->think, reply, insight);
        return;
    }
    insight->call->error = *error;
    reply(insight);
}

static bool begin(struct call *call, void (*think)(void *insight), int64_t latest, int objective)
{
    struct spec *spec = spec_retain(call->study->spec);
    struct insight *insight = NEW(struct insight, 1);
    *insight = (struct insight){
        .call = call,
        .errand = {.run = load, .done = after_loading, .context = insight},
        .spec = spec,
        .history = history_create(spec->space, &spec->goals),
        .latest = latest,
        .objective = objective,
        .think = think,
    };
    insight->history->space_since = call->study->progress.space_since;
    disk_submit(call->daemon->disk, &insight->errand);
    return true;
}

bool api_study_advice(struct call *call)
{
    return begin(call, think_advice, ADVICE_TRIALS, 0);
}

bool api_study_importance(struct call *call)
{
    const struct goals *goals = &call->study->spec->goals;
    AUTO_FREE const char **metrics = NEW(const char *, goals->objective_count);
    for (size_t i = 0; i < goals->objective_count; i++)
        metrics[i] = goals->objectives[i].metric;
    int objective = 0;
    return field_choice(&call->params, "metric", metrics, goals->objective_count, &objective) &&
           begin(call, think_importance, IMPORTANCE_TRIALS, objective);
}
