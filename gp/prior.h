/* What is believed of a kernel's parameters before any results. They are functions of latent
 * variables, each of which has a Gaussian prior of variance 1. */
#pragma once

#include "gp/kernel.h"
#include "gp/targets.h"

size_t prior_latent_count(const struct kernel *kernel);

/* Moves the priors to suit a search that starts in a good place. Shares sum to at most 1. */
void prior_expect_detail(struct kernel *kernel, double share);

/* The same, and towards what was fitted in an earlier study. */
void prior_inherit(struct kernel *kernel, const struct kernel *earlier, double share);

/* Of the latent variables, with this share of those moves. The caller frees them. */
double *prior_means(const struct kernel *kernel, double heredity);

/* For the targets that the kernel is fitted to. */
void prior_set_parameters(struct kernel *kernel, const struct targets *targets,
                          const double *latents);

/* The chain rule through that: turns posterior_likelihood's gradient into one by the latents. */
void prior_pull_back(const struct kernel *kernel, const struct kernel *by_parameters, size_t trials,
                     const double *latents, double *gradient);
