#include "core/model/ascend.h"

#include <nlopt.h>

void ascend(const struct ascent *ascent, double *point)
{
    nlopt_opt optimizer = nlopt_create(NLOPT_LD_LBFGS, ascent->size);
    nlopt_set_max_objective(optimizer, ascent->function, ascent->context);
    nlopt_set_lower_bounds1(optimizer, -ascent->bound);
    nlopt_set_upper_bounds1(optimizer, ascent->bound);
    nlopt_set_maxeval(optimizer, (int)ascent->most_evaluations);
    nlopt_set_vector_storage(optimizer, ascent->most_evaluations);
    nlopt_set_ftol_abs(optimizer, ascent->tolerance);
    nlopt_optimize(optimizer, point, &(double){0});
    nlopt_destroy(optimizer);
}
