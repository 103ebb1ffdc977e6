#include "gp/shear.h"

/* An inactive parameter stands here too, and so moves no other. */
constexpr double centre = 0.5;

void shear_apply(const struct shear *shear, const double *row, double *moved)
{
    for (size_t j = 0; j < shear->count; j++) {
        double place = row[shear->axes[j]];
        for (size_t k = 0; k < shear->count; k++)
            place += shear->slopes[j][k] * (row[shear->axes[k]] - centre);
        moved[shear->axes[j]] = place;
    }
}

void shear_add_gradient(const struct shear *shear, const double *row, const double *pulls,
                        size_t stride, struct shear *gradient)
{
    for (size_t j = 0; j < shear->count; j++)
        for (size_t k = 0; k < shear->count; k++)
            gradient->slopes[j][k] +=
                pulls[shear->axes[j] * stride] * (row[shear->axes[k]] - centre);
}
