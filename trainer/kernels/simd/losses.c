/* Each loss with its matching output units, for which the gradient in the sums is simply the
 * prediction less the target. Padding predicts zero and gets no delta. */
#include "trainer/kernels/simd/simd.h"

#include <math.h>

SPECIALIZED mask within(const struct verdict *verdict, size_t first)
{
    return lanes_from(first) < (int32_t)verdict->width;
}

/* A tie goes to the earlier class, as it does when predicting. */
static struct score judge_softmax(const struct verdict *verdict)
{
    float *outputs = verdict->outputs, right = outputs[verdict->label];
    vector peaks = splat(-INFINITY), better = splat(0), totals = splat(0);
    for (size_t i = 0; i < verdict->width; i += LANES) {
        vector sums = choose(within(verdict, i), load(outputs + i), splat(-INFINITY));
        mask earlier = lanes_from(i) < (int32_t)verdict->label;
        peaks = at_least(peaks, sums);
        better += only((sums > right) | ((sums == right) & earlier), splat(1));
    }
    float peak = largest_lane(peaks);
    for (size_t i = 0; i < verdict->width; i += LANES) {
        vector odds = only(within(verdict, i), exponential(load(outputs + i) - peak));
        store(outputs + i, odds);
        totals += odds;
    }
    float total = sum_lanes(totals);
    for (size_t i = 0; i < verdict->width; i += LANES) {
        vector chances = load(outputs + i) / total;
        vector targets = only(lanes_from(i) == (int32_t)verdict->label, splat(1));
        store(outputs + i, chances);
        store(verdict->deltas + i, (chances - targets) * verdict->share);
    }
    return (struct score){logf(total) + (peak - right), sum_lanes(better) > 0};
}

static void curve_softmax(const struct verdict *verdict, const float *changes)
{
    vector expected = splat(0);
    for (size_t i = 0; i < verdict->width; i += LANES)
        expected += load(verdict->outputs + i) * load(changes + i);
    float mean = sum_lanes(expected);
    for (size_t i = 0; i < verdict->width; i += LANES)
        store(verdict->deltas + i,
              load(verdict->outputs + i) * (load(changes + i) - mean) * verdict->share);
}

/* log(1 + x) for x in [0, 1], by the series of 2 artanh(x / (2 + x)). */
SPECIALIZED vector log_one_plus(vector x)
{
    vector ratio = x / (2 + x), square = ratio * ratio, series = splat(0);
    UNROLLED_FOR (int power = 13; power > 0; power -= 2)
        series = series * square + 2.f / power;
    return series * ratio;
}

static struct score judge_logistic(const struct verdict *verdict)
{
    vector losses = splat(0), errors = splat(0);
    for (size_t i = 0; i < verdict->width; i += LANES) {
        vector sums = load(verdict->outputs + i), targets = load(verdict->targets + i);
        vector tail = exponential(minus_magnitude(sums));
        vector predictions = only(within(verdict, i), logistic(sums, tail));
        vector misses = predictions - targets;
        losses += only(within(verdict, i),
                       at_least(sums, splat(0)) - sums * targets + log_one_plus(tail));
        errors += misses * misses;
        store(verdict->outputs + i, predictions);
        store(verdict->deltas + i, misses * verdict->share);
    }
    return (struct score){sum_lanes(losses), sum_lanes(errors)};
}

static void curve_logistic(const struct verdict *verdict, const float *changes)
{
    for (size_t i = 0; i < verdict->width; i += LANES) {
        vector predictions = load(verdict->outputs + i);
        store(verdict->deltas + i,
              predictions * (1 - predictions) * load(changes + i) * verdict->share);
    }
}

static struct score judge_squared(const struct verdict *verdict)
{
    vector errors = splat(0);
    for (size_t i = 0; i < verdict->width; i += LANES) {
        vector misses = load(verdict->outputs + i) - load(verdict->targets + i);
        errors += misses * misses;
        store(verdict->deltas + i, misses * (2 * verdict->share));
    }
    return (struct score){sum_lanes(errors), sum_lanes(errors)};
}

static void curve_squared(const struct verdict *verdict, const float *changes)
{
    for (size_t i = 0; i < verdict->width; i += LANES)
        store(verdict->deltas + i, load(changes + i) * (2 * verdict->share));
}

const struct loss_kernels EXPORT(losses)[LOSS_COUNT] = {
    [LOSS_SOFTMAX] = {judge_softmax, curve_softmax},
    [LOSS_LOGISTIC] = {judge_logistic, curve_logistic},
    [LOSS_SQUARED] = {judge_squared, curve_squared},
};
