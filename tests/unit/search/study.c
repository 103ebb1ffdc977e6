#include "tests/unit/search/study.h"

#include "core/memory.h"
#include "core/model/standing.h"

#include <string.h>

struct study *study_create(enum sampler_kind sampler, int64_t seed, const char *keys)
{
    AUTO_FREE char *text = xasprintf("{'sampler': '%s', %s}", sampler_names[sampler], keys);
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    AUTO_JSON json_t *source = json_loads(text, 0, nullptr);
    assert_non_null(source);
    struct error error;
    struct study *study = NEW(struct study, 1);
    if (!(study->spec = spec_parse(source, &error)))
        fail_msg("%s", error.message);
    assert_true(study->spec->space->count <= MOST_AXES);
    study->history = history_create(study->spec->space, &study->spec->goals);
    study->search = search_create(study->spec);
    study->question = (struct question){
        .spec = study->spec,
        .history = study->history,
        .pending = study->pending,
        .related = &study->related,
        .seed = seed,
        .time_spent = NAN,
    };
    return study;
}

void study_destroy(struct study *study)
{
    search_destroy(study->search);
    history_destroy(study->history);
    spec_release(study->spec);
    free(study);
}

void study_restart(struct study *study)
{
    search_destroy(study->search);
    study->search = search_create(study->spec);
}

void study_warm_start(struct study *study, const struct study *earlier)
{
    study->related = earlier->history;
    study->question.related_count = 1;
}

static void assert_in_space(const struct space *space, const double *point)
{
    for (size_t i = 0; i < space->count; i++) {
        const struct parameter *parameter = &space->parameters[i];
        if (space_is_active(space, i, point))
            assert_true(point[i] >= parameter->low && point[i] <= parameter->high);
        else
            assert_true(isnan(point[i]));
    }
    AUTO_JSON json_t *params = space_to_json(space, point);
    double placed[MOST_AXES];
    assert_true(space_place(space, params, placed));
    assert_true(space_hash(space, placed) == space_hash(space, point));
}

const double *study_ask(struct study *study)
{
    struct question *question = &study->question;
    assert_true(question->pending_count < MOST_PENDING);
    double *point = study->points[question->trial % MOST_PENDING];
    search_propose(study->search, question, point);
    assert_in_space(study->spec->space, point);
    question->trial++;
    return study->pending[question->pending_count++] = point;
}

void study_tell(struct study *study, trial_function *function)
{
    function(history_append(study->history, study->pending[0], true));
    memmove(study->pending, study->pending + 1,
            --study->question.pending_count * sizeof *study->pending);
}

void study_run(struct study *study, trial_function *function, size_t trials)
{
    for (size_t i = 0; i < trials; i++) {
        study_ask(study);
        study_tell(study, function);
    }
}

double study_best(const struct study *study)
{
    double best = INFINITY;
    for (size_t i = 0; i < study->history->count; i++) {
        const struct observation *observation = &study->history->observations[i];
        if (observation->state == TRIAL_COMPLETE &&
            !standing_violation(study->history, observation))
            best = fmin(best, observation->losses[0]);
    }
    return best;
}
