#include "core/parameter.h"

#include "core/memory.h"
#include "core/suggest.h"

#include <math.h>

/* A value that a user computed, such as 0.1 + 0.2, still names its level. */
constexpr double level_tolerance = 1e-9;

double parameter_from_level(const struct parameter *parameter, double level)
{
    double value = parameter->low + level * parameter->step, scale = parameter->decimal_scale;
    /* Dividing two exact integers gives the double that is nearest to the decimal. */
    return fmin(scale ? round(value * scale) / scale : value, parameter->high) + 0.0;
}

double parameter_to_level(const struct parameter *parameter, double value)
{
    return round((value - parameter->low) / parameter->step);
}

/* The ends of the unit scale, half a step beyond the range. */
static void unit_ends(const struct parameter *parameter, double *from, double *to)
{
    *from = parameter->low - parameter->step / 2;
    *to = parameter->high + parameter->step / 2;
    if (parameter->log) {
        *from = log(fmax(*from, parameter->low / 2));
        *to = log(*to);
    }
}

/* Keeps about nine digits, of those in which the range's values differ. So a value comes back from
 * the unit scale as it went, and the centre of 1e-4 to 1 is 0.01. */
static double shortened(const struct parameter *parameter, double value)
{
    const double digits = 8, largest_exact_power = 22;
    double span = parameter->high - parameter->low;
    double places = fmax(digits - floor(log10(parameter->log ? fmin(value, span) : span)), 0);
    if (places > largest_exact_power)
        return value;
    double scale = __builtin_powi(10, (int)places);
    return rint(value * scale) / scale + 0.0;
}

static double clamped(const struct parameter *parameter, double value)
{
    return fmin(fmax(value, parameter->low), parameter->high);
}

double parameter_from_unit(const struct parameter *parameter, double unit)
{
    if (!(unit > 0) || unit >= 1)
        return unit >= 1 ? parameter->high : parameter->low;
    double from, to;
    unit_ends(parameter, &from, &to);
    double value = from + unit * (to - from);
    value = clamped(parameter, parameter->log ? exp(value) : value);
    return parameter->step ? parameter_from_level(parameter, parameter_to_level(parameter, value))
                           : clamped(parameter, shortened(parameter, value));
}

double parameter_to_unit(const struct parameter *parameter, double value)
{
    double from, to;
    unit_ends(parameter, &from, &to);
    return ((parameter->log ? log(value) : value) - from) / (to - from);
}

json_t *parameter_to_json(const struct parameter *parameter, double value)
{
    if (parameter->values)
        return json_incref(json_array_get(parameter->values, (size_t)value));
    return parameter->type == PARAMETER_INT ? json_integer((json_int_t)value) : json_real(value);
}

/* Where a number that is not listed would stand among an ordinal's values. */
static double place_among(const json_t *values, double number)
{
    size_t count = json_array_size(values);
    double first = json_number_or_nan(json_array_get(values, 0));
    double last = json_number_or_nan(json_array_get(values, count - 1));
    for (size_t i = 0; i + 1 < count; i++) {
        double here = json_number_or_nan(json_array_get(values, i));
        double share = (number - here) / (json_number_or_nan(json_array_get(values, i + 1)) - here);
        if (share > 0 && share < 1)
            return (double)i + share;
    }
    double share = (number - first) / (last - first);
    return share < 0 ? -1 : share > 1 ? (double)count : NAN;
}

static bool listed_from_json(const struct parameter *parameter, const json_t *json, double *value,
                             struct error *error)
{
    size_t count = json_array_size(parameter->values), name_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (json_same(json, json_array_get(parameter->values, i))) {
            *value = (double)i;
            return true;
        }
    }
    *value = parameter->type == PARAMETER_ORDINAL
                 ? place_among(parameter->values, json_number_or_nan(json))
                 : NAN;
    AUTO_FREE const char **names = NEW(const char *, count);
    for (size_t i = 0; i < count; i++)
        if ((names[name_count] = json_string_value(json_array_get(parameter->values, i))))
            name_count++;
    if (json_is_string(json) && name_count == count)
        return fail_unknown(error, "value", json_string_value(json), names, count);
    return fail(error, "%s is not one of %s", json_brief(json).text,
                json_brief(parameter->values).text);
}

bool parameter_from_json(const struct parameter *parameter, const json_t *json, double *value,
                         struct error *error)
{
    if (parameter->values)
        return listed_from_json(parameter, json, value, error);
    double number = json_number_or_nan(json);
    *value = parameter->log && number <= 0 ? NAN : number;
    if (isnan(number))
        return fail(error, "expected a number, got %s", json_brief(json).text);
    if (parameter->step) {
        double nearest = parameter_from_level(parameter, parameter_to_level(parameter, number));
        if (fabs(nearest - number) <= level_tolerance * parameter->step)
            number = nearest;
        else if (parameter->type == PARAMETER_INT && number != floor(number))
            return fail(error, "expected a whole number, got %.15g", number);
        else if (number <= parameter->high)
            return fail(error, "%.15g is not %.15g plus a multiple of %.15g", number,
                        parameter->low, parameter->step);
    }
    if (number < parameter->low || number > parameter->high)
        return fail(error, "%.15g is outside the range from %.15g to %.15g", number, parameter->low,
                    parameter->high);
    *value = number;
    return true;
}

void parameter_clear(struct parameter *parameter)
{
    for (size_t i = 0; i < parameter->condition_count; i++)
        free(parameter->conditions[i].values);
    free(parameter->conditions);
    json_decref(parameter->values);
    free(parameter->name);
}
