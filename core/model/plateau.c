#include "core/model/plateau.h"

#include "core/model/question.h"
#include "core/model/standing.h"

enum { FEWEST_RESULTS = 8, MOST_DRAWS = 16 };

/* Trials that break a constraint compare only by how far. */
static bool are_tied(const struct history *history, const struct observation *a,
                     const struct observation *b)
{
    double violation = standing_violation(history, a);
    if (isinf(violation) || violation != standing_violation(history, b))
        return false;
    for (size_t i = 0; !violation && i < history->objective_count; i++)
        if (a->losses[i] != b->losses[i])
            return false;
    return true;
}

static bool is_plateau(const struct history *history, const struct digest *digest)
{
    const struct observation *first = nullptr;
    size_t results = 0;
    for (size_t i = 0; i < digest->count; i++) {
        const struct observation *member = digest->members[i];
        if (member->state == TRIAL_FAILED)
            continue;
        first = results++ ? first : member;
        if (!are_tied(history, first, member))
            return false;
    }
    return results >= FEWEST_RESULTS;
}

bool plateau_propose(const struct question *question, const struct digest *digest, double *point)
{
    if (!is_plateau(question->history, digest))
        return false;
    const struct space *space = question->spec->space;
    struct random random = question_random(question);
    for (int i = 0; i < MOST_DRAWS; i++) {
        point_draw(space, &random, point);
        if (!point_is_nearest_to_a_failure(space, point, digest->members, digest->count))
            break;
    }
    return true;
}
