#include "core/model/walls.h"

#include "core/memory.h"

#include <math.h>

/* The furthest value along a range is a wall if this many trials from before an update have it. */
enum { WALL_TRIALS = 5 };

/* How far the trials go along one parameter. */
struct extent {
    struct reach {
        double value;
        size_t trials; /* from before an update */
    } ends[2];         /* lower and upper */
};

struct walls {
    const struct space *space;
    struct extent *extents;
};

struct walls *walls_create(const struct space *space)
{
    struct walls *walls = NEW(struct walls, 1);
    *walls = (struct walls){.space = space, .extents = NEW(struct extent, space->count)};
    for (size_t i = 0; i < space->count; i++)
        walls->extents[i] = (struct extent){{{.value = INFINITY}, {.value = -INFINITY}}};
    return walls;
}

void walls_destroy(struct walls *walls)
{
    free(walls->extents);
    free(walls);
}

static bool is_beyond(const struct reach *reach, bool upper, double value)
{
    return upper ? value > reach->value : value < reach->value;
}

static bool is_wall(const struct walls *walls, size_t index, bool upper)
{
    const struct parameter *parameter = &walls->space->parameters[index];
    const struct reach *reach = &walls->extents[index].ends[upper];
    return reach->trials >= WALL_TRIALS && reach->value >= parameter->low &&
           reach->value <= parameter->high &&
           reach->value != (upper ? parameter->high : parameter->low);
}

bool walls_follow(struct walls *walls, const struct observation *trial, bool is_earlier)
{
    bool is_against = false;
    for (size_t i = 0; i < walls->space->count; i++) {
        double value = trial->point[i];
        if (!parameter_is_ordered(&walls->space->parameters[i]))
            continue;
        for (int upper = 0; upper < 2; upper++) {
            struct reach *reach = &walls->extents[i].ends[upper];
            if (is_beyond(reach, upper, value))
                *reach = (struct reach){value, 0};
            reach->trials += is_earlier && value == reach->value;
            is_against |= value == reach->value && is_wall(walls, i, upper);
        }
    }
    return is_against;
}

static bool is_being_crossed(const struct question *question, size_t index,
                             const struct reach *wall, bool upper)
{
    for (size_t i = 0; i < question->pending_count; i++)
        if (is_beyond(wall, upper, question->pending[i][index]))
            return true;
    return false;
}

static void move(const struct space *space, size_t index, double unit, double *point)
{
    AUTO_FREE double *pins = NEW(double, space->count);
    for (size_t i = 0; i < space->count; i++)
        pins[i] = i == index ? parameter_from_unit(&space->parameters[i], unit) : NAN;
    space_pin(space, pins, point);
}

void walls_cross(const struct walls *walls, const struct question *question, double *point)
{
    for (size_t i = 0; i < walls->space->count; i++) {
        for (int upper = 0; upper < 2; upper++) {
            const struct reach *wall = &walls->extents[i].ends[upper];
            if (isnan(point[i]) || !is_wall(walls, i, upper) ||
                is_being_crossed(question, i, wall, upper))
                continue;
            double place = parameter_to_unit(&walls->space->parameters[i], wall->value);
            move(walls->space, i, (place + upper) / 2, point);
            return;
        }
    }
}
