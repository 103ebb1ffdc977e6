/* The figures were fitted to recorded training runs, for telling which trials would be the best. */
#include "core/model/drift.h"

#include <math.h>

/* Time runs from 1 at this share of the full length to 0 at the end, as a power of the share. */
constexpr double start_share = 0.05;
constexpr double time_power = -0.2;

/* Variances, against the main effects' 1. */
constexpr double joint = 3.5;
constexpr double chance = 0.05;
constexpr double noise = 0.025;
constexpr double least_noise = 1e-5;
constexpr double level = 10;
constexpr double trend = 0.1;
constexpr double wobble = 0.17;

/* The time in which each part forgets what it was. Main and joint effects drift smoothly. */
constexpr double main_memory = 4.3;
constexpr double joint_memory = 1.9;
constexpr double chance_memory = 4.9;
constexpr double common_memory = 0.57;
constexpr double smoothness = 1.3;

/* The logarithm of the ratio of the start to the end. */
constexpr double early_spread = -0.48;

/* What a trait of 1 changes: a logarithm each, but for the power of time. */
constexpr double by_pace = 1;
constexpr double by_lateness = 0.16;
constexpr double by_joint = 0.76;
constexpr double by_chance = 1.6;
constexpr double by_early_spread = 0.77;
constexpr double by_early_noise = 1.07;
constexpr double noise_by_pace = 0.3;

static double time_left(double share, double power)
{
    return power ? expm1(power * log(share)) / expm1(power * log(start_share))
                 : log(share) / log(start_share);
}

void drift_set(struct drift *drift, const struct ladder *ladder, const double *traits)
{
    double pace = exp(by_pace * traits[TRAIT_PACE]);
    double joint_variance = joint * exp(by_joint * traits[TRAIT_JOINT]);
    double chance_variance = chance * exp(by_chance * traits[TRAIT_CHANCE]);
    double times[MOST_RUNGS], spreads[MOST_RUNGS];
    for (size_t a = 0; a <= ladder->top; a++) {
        const struct rung *rung = &ladder->rungs[a];
        double youth = 1 - sqrt(rung->share);
        times[a] = time_left(rung->share, time_power + by_lateness * traits[TRAIT_LATENESS]);
        spreads[a] = exp(youth * (early_spread + by_early_spread * traits[TRAIT_EARLY_SPREAD]));
        for (size_t b = 0; b <= a; b++) {
            double gap = times[b] - times[a], drifted = pace * gap;
            double scale = spreads[a] * spreads[b] * cos(rung->turn - ladder->rungs[b].turn);
            double *parts = drift->covariances[a][b];
            parts[PART_COMMON] =
                level + trend * times[a] * times[b] + wobble * exp(-gap / common_memory);
            parts[PART_MAIN] = scale * exp(-pow(drifted / main_memory, smoothness));
            parts[PART_JOINT] =
                scale * joint_variance * exp(-pow(drifted / joint_memory, smoothness));
            parts[PART_CHANCE] = scale * chance_variance * exp(-drifted / chance_memory);
            for (size_t part = 0; part < PARTS; part++)
                drift->covariances[b][a][part] = parts[part];
        }
        drift->covariances[a][a][PART_CHANCE] +=
            least_noise + noise * exp(noise_by_pace * traits[TRAIT_PACE] +
                                      youth * by_early_noise * traits[TRAIT_EARLY_NOISE]);
    }
}
