#include "core/model/ladder.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>

/* A rung's step is at most the next one's over this, and less towards the start. */
constexpr double spacing = 1.35;
constexpr double spacing_growth = 0.12;

/* At the top rung, heights are linear up to a share of the spread of the best readings. Lower rungs
 * add a multiple of the progress that is still to come. */
constexpr double spread_quantile = 0.3;
constexpr double spread_share = 0.55;
constexpr double progress_share = 1.7;
constexpr double highest = 7;

/* A curve that has risen by this height since its last rung is read as if it had done so there. */
constexpr double blow_up = 1.5;

/* Up to this share of the pairs of finishers may change places by chance. */
constexpr double usual_upsets = 0.22;
constexpr double prior_pairs = 2.8;
constexpr double turn_rate = 1.1;

double rung_height(const struct rung *rung, double loss)
{
    double excess = (loss - rung->floor) / rung->width;
    return copysign(fmin(log1p(fabs(excess)), highest), excess);
}

double rung_loss(const struct rung *rung, double height)
{
    return rung->floor + rung->width * copysign(expm1(fabs(height)), height);
}

/* At steps that a curve really reported, as interpolating would tell nothing new. */
static struct ladder ladder_along(const struct curve *curve, size_t objective)
{
    double length = curve->spec->max_steps, steps[MOST_RUNGS] = {length};
    size_t top = 0;
    for (size_t i = curve->count; i-- && top < MOST_RUNGS - 1;) {
        double step = curve_step(curve, i);
        if (step >= curve_earliest_share * length &&
            step * spacing * pow(length / steps[top], spacing_growth) <= steps[top])
            steps[++top] = step;
    }
    struct ladder ladder = {.top = top, .objective = objective};
    for (size_t i = 0; i <= top; i++)
        ladder.rungs[top - i] = (struct rung){steps[i], steps[i] / length, .floor = INFINITY};
    return ladder;
}

static void set_scales(struct ladder *ladder, const struct examples *examples)
{
    double losses[MOST_EXAMPLES * MOST_RUNGS];
    size_t count = 0;
    struct rung *top = &ladder->rungs[ladder->top];
    for (struct rung *rung = ladder->rungs; rung <= top; rung++) {
        for (size_t i = 0; i < examples->count; i++) {
            double loss = curve_at(examples->curves[i], ladder->objective, rung->step);
            if (curve_covers(examples->curves[i], i < examples->finisher_count, rung->step) &&
                isfinite(loss))
                rung->floor = fmin(rung->floor, losses[count++] = loss);
        }
    }
    gsl_sort(losses, 1, count);
    size_t usual = (size_t)(spread_quantile * (double)count);
    while (usual + 1 < count && losses[usual] == losses[0])
        usual++;
    double least = count ? losses[0] : 0;
    double width = count ? spread_share * (losses[usual] - least) : 0;
    for (struct rung *rung = ladder->rungs; rung <= top; rung++) {
        rung->floor = rung == top || isinf(rung->floor) ? least : rung->floor;
        rung->width = width + progress_share * (rung->floor - least);
        rung->width = isnormal(rung->width) ? rung->width : 1;
    }
}

static double turn_at(const struct examples *examples, size_t objective, double step)
{
    double now[MOST_FINISHERS], final[MOST_FINISHERS], upsets = 0, pairs = prior_pairs;
    for (size_t i = 0; i < examples->finisher_count; i++) {
        now[i] = curve_at(examples->curves[i], objective, step);
        final[i] = curve_last_loss(examples->curves[i], objective);
        for (size_t k = 0; k < i; k++, pairs++)
            upsets += (now[i] < now[k] && final[i] > final[k]) ||
                      (now[i] > now[k] && final[i] < final[k]);
    }
    return M_PI * fmin(turn_rate * fmax(upsets / pairs - usual_upsets, 0), 1);
}

struct ladder ladder_of(const struct examples *examples, size_t objective)
{
    struct ladder ladder = ladder_along(examples->curves[0], objective);
    for (size_t i = 1; i < examples->finisher_count; i++) {
        struct ladder other = ladder_along(examples->curves[i], objective);
        ladder = other.top > ladder.top ? other : ladder;
    }
    set_scales(&ladder, examples);
    for (size_t i = 0; i < ladder.top; i++)
        ladder.rungs[i].turn = turn_at(examples, objective, ladder.rungs[i].step);
    return ladder;
}

size_t ladder_read(const struct ladder *ladder, const struct curve *curve, bool is_finisher,
                   struct reading *readings)
{
    size_t count = 0;
    for (size_t i = 0; i < ladder->top; i++) {
        const struct rung *rung = &ladder->rungs[i];
        if (curve_covers(curve, is_finisher, rung->step))
            readings[count++] = (struct reading){
                i, rung_height(rung, curve_at(curve, ladder->objective, rung->step))};
    }
    double last = curve_last_loss(curve, ladder->objective);
    if (is_finisher) {
        readings[count++] =
            (struct reading){ladder->top, rung_height(&ladder->rungs[ladder->top], last)};
    } else if (count) {
        struct reading *latest = &readings[count - 1];
        double since = rung_height(&ladder->rungs[latest->rung], last);
        latest->height = since > latest->height + blow_up ? since : latest->height;
    }
    return count;
}
