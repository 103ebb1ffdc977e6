/* Reads one entry of `parameters`. */
#include "core/fields.h"
#include "core/memory.h"
#include "core/parameter.h"

#include <math.h>

enum { MOST_VALUES = 10000, MOST_EXACT_DECIMALS = 22 };

static const char *const type_names[] = {
    [PARAMETER_FLOAT] = "float",     [PARAMETER_INT] = "int",
    [PARAMETER_ORDINAL] = "ordinal", [PARAMETER_CATEGORICAL] = "categorical",
    [PARAMETER_BOOL] = "bool",
};

static double decimal_scale(const struct parameter *parameter)
{
    double scale = 1, largest = fmax(fabs(parameter->low), fabs(parameter->high));
    for (int i = 0; i <= MOST_EXACT_DECIMALS && largest * scale < 0x1p50; i++, scale *= 10)
        if (round(parameter->low * scale) / scale == parameter->low &&
            round(parameter->step * scale) / scale == parameter->step)
            return scale;
    return 0;
}

/* Counts the levels, and lowers `high` to the last of them. */
static bool divide_range(struct parameter *parameter, const struct fields *fields)
{
    double width = parameter->high - parameter->low;
    if (!width)
        parameter->step = 1;
    else if (parameter->step > width * (1 + 1e-9))
        return field_fail(fields, "step", "%g is wider than the range from %g to %g",
                          parameter->step, parameter->low, parameter->high);
    if (!parameter->step) {
        parameter->levels = INFINITY;
        return true;
    }
    double largest = fmax(fabs(parameter->low), fabs(parameter->high));
    if (parameter->type == PARAMETER_FLOAT && width && parameter->step < largest * 1e-12)
        return field_fail(fields, "step", "%g is too fine for this range; leave it out",
                          parameter->step);
    parameter->decimal_scale = decimal_scale(parameter);
    /* 0.1 to 0.4 has room for three steps of 0.1, though in binary it falls just short. */
    double slack =
        parameter->type == PARAMETER_FLOAT ? 1e-9 * parameter->step + 1e-15 * largest : 0;
    double last = round(width / parameter->step);
    if (last * parameter->step > width + slack)
        last--;
    parameter->levels = last + 1;
    parameter->high = parameter_from_level(parameter, last);
    return true;
}

static bool parse_whole_ends(struct parameter *parameter, const struct fields *fields)
{
    /* Half the exact integers, so that the width and half steps are exact too. */
    int64_t most = LARGEST_INTEGER / 2, low = 0, high = 0, step = 1;
    if (!field_integer(fields, "low", -most, most, &low) ||
        !field_integer(fields, "high", -most, most, &high) ||
        !field_integer(fields, "step", 1, most, &step))
        return false;
    parameter->step = (double)step;
    return true;
}

static bool parse_range(struct parameter *parameter, const struct fields *fields)
{
    if (!FIELDS_ONLY(fields, "type", "low", "high", "log", "step", "default", "when") ||
        !field_required(fields, "low") || !field_required(fields, "high") ||
        !field_number(fields, "low", &parameter->low) ||
        !field_number(fields, "high", &parameter->high) ||
        !field_positive(fields, "step", &parameter->step) ||
        !field_bool(fields, "log", &parameter->log) ||
        (parameter->type == PARAMETER_INT && !parse_whole_ends(parameter, fields)))
        return false;
    if (parameter->log && parameter->low <= 0)
        return field_fail(fields, "low", "a log scale needs low > 0, got %g", parameter->low);
    if (parameter->high < parameter->low)
        return field_fail(fields, "high", "must be at least low (%g), got %g", parameter->low,
                          parameter->high);
    if (!isfinite(2 * (parameter->high - parameter->low)))
        return field_fail(fields, "high", "the range is too wide to compute with; narrow it");
    return divide_range(parameter, fields);
}

/* Takes over `values`. */
static bool adopt_values(struct parameter *parameter, json_t *values, const struct fields *fields,
                         const char *key)
{
    parameter->values = values;
    size_t count = json_array_size(values);
    if (!count || count > MOST_VALUES)
        return field_fail(fields, key, "expected a list of 1 to %d values, got %s", MOST_VALUES,
                          json_brief(values).text);
    AUTO_JSON json_t *seen = json_object();
    for (size_t i = 0; i < count; i++) {
        json_t *value = json_array_get(values, i);
        AUTO_FREE char *name = json_is_number(value)
                                   ? xasprintf("%.17g", json_number_value(value) + 0.0)
                                   : json_text(value);
        if (json_object_get(seen, name))
            return field_fail(fields, key, "%s is listed twice", json_brief(value).text);
        json_object_set(seen, name, value);
    }
    parameter->step = 1;
    parameter->levels = (double)count;
    parameter->high = (double)count - 1;
    return true;
}

static int by_number(const void *a, const void *b)
{
    double x = json_number_value(*(json_t *const *)a), y = json_number_value(*(json_t *const *)b);
    return (x > y) - (x < y);
}

/* Numbers are put in order, since an ordinal's neighbours are taken to behave alike. */
static bool parse_bare_list(struct parameter *parameter, const struct fields *fields)
{
    size_t count = json_array_size(fields->object);
    AUTO_FREE json_t **items = NEW(json_t *, count);
    parameter->type = PARAMETER_ORDINAL;
    for (size_t i = 0; i < count; i++) {
        items[i] = json_array_get(fields->object, i);
        if (!json_is_number(items[i]))
            parameter->type = PARAMETER_CATEGORICAL;
    }
    if (parameter->type == PARAMETER_ORDINAL)
        qsort(items, count, sizeof *items, by_number);
    json_t *values = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append(values, items[i]);
    return adopt_values(parameter, values, fields, nullptr);
}

static bool parse_values(struct parameter *parameter, const struct fields *fields)
{
    if (parameter->type == PARAMETER_FLOAT || parameter->type == PARAMETER_INT)
        return parse_range(parameter, fields);
    if (parameter->type == PARAMETER_BOOL)
        return FIELDS_ONLY(fields, "type", "default", "when") &&
               adopt_values(parameter, json_pack("[bb]", false, true), fields, nullptr);
    return FIELDS_ONLY(fields, "type", "values", "default", "when") &&
           field_required(fields, "values") &&
           adopt_values(parameter, json_incref(field(fields, "values")), fields, "values");
}

bool parameter_parse(struct parameter *parameter, const char *name, json_t *source,
                     struct error *error)
{
    *parameter = (struct parameter){.name = xstrdup(name), .guess = NAN};
    AUTO_FREE char *path = xasprintf("parameters.%s", name);
    struct fields fields = {source, path, error};
    if (json_is_array(source))
        return parse_bare_list(parameter, &fields);
    if (!json_is_object(source))
        return field_fail(&fields, nullptr,
                          "expected a list of values or an object with a \"type\"; "
                          "for a fixed value write [%s]",
                          json_brief(source).text);
    int type = 0;
    if (!FIELDS_ONLY(&fields, "type", "low", "high", "log", "step", "values", "default", "when") ||
        !field_required(&fields, "type") ||
        !field_choice(&fields, "type", type_names, COUNT(type_names), &type))
        return false;
    parameter->type = type;
    if (!parse_values(parameter, &fields))
        return false;
    /* null is a value like any other in a list. */
    json_t *guess =
        parameter->values ? json_object_get(source, "default") : field(&fields, "default");
    return !guess || parameter_from_json(parameter, guess, &parameter->guess, error) ||
           fail_within(error, "%s.default", path);
}
