#include "client/describe.h"

#include "client/format.h"
#include "client/listing.h"
#include "core/command.h"
#include "core/memory.h"

#include <math.h>
#include <string.h>

static void add_point(struct text *text, const char *before, const struct parameter *parameter,
                      double value)
{
    AUTO_JSON json_t *json = parameter_to_json(parameter, value);
    text_add_string(text, before);
    text_add_value(text, json);
}

static void add_range(struct text *text, const struct parameter *parameter)
{
    for (size_t i = 0; i < json_array_size(parameter->values); i++)
        add_point(text, i ? ", " : "", parameter, (double)i);
    if (parameter->values)
        return;
    add_point(text, "", parameter, parameter->low);
    add_point(text, " to ", parameter, parameter->high);
    if (parameter->step && (parameter->type == PARAMETER_FLOAT || parameter->step > 1))
        add_point(text, " by ", parameter, parameter->step);
    text_add_string(text, parameter->log ? ", log" : "");
}

static void add_notes(struct text *text, const struct space *space,
                      const struct parameter *parameter)
{
    if (!isnan(parameter->guess))
        add_point(text, "; default ", parameter, parameter->guess);
    for (size_t i = 0; i < parameter->condition_count; i++) {
        const struct condition *condition = &parameter->conditions[i];
        text_printf(text, "%s %s", i ? " and" : "; when", space->names[condition->parent]);
        for (size_t j = 0; j < condition->count; j++)
            add_point(text, j ? " or " : " is ", &space->parameters[condition->parent],
                      condition->values[j]);
    }
}

static void print_parameters(const struct space *space)
{
    AUTO_JSON json_t *ranges = json_object();
    for (size_t i = 0; i < space->count; i++) {
        AUTO_TEXT struct text range = {};
        add_range(&range, &space->parameters[i]);
        add_notes(&range, space, &space->parameters[i]);
        json_object_set_new(ranges, space->names[i], json_string(range.bytes));
    }
    show("Parameters\n");
    print_members(ranges, "  ");
}

static void print_goals(const struct goals *goals)
{
    for (size_t i = 0; i < goals->objective_count; i++) {
        const struct objective *objective = &goals->objectives[i];
        show("Objective   %s %s, at its %s report\n", objective->maximize ? "maximize" : "minimize",
             objective->metric, objective->take_best ? "best" : "last");
    }
    for (size_t i = 0; i < goals->constraint_count; i++) {
        const struct constraint *constraint = &goals->constraints[i];
        if (isfinite(constraint->min))
            show("Constraint  %s >= %.15g\n", constraint->metric, constraint->min);
        if (isfinite(constraint->max))
            show("Constraint  %s <= %.15g\n", constraint->metric, constraint->max);
    }
}

static void print_budget(const struct spec *spec)
{
    const struct budget *budget = &spec->budget;
    AUTO_TEXT struct text limits = {};
    if (budget->trials)
        text_printf(&limits, ", or %lld trial%s", (long long)budget->trials,
                    plural(budget->trials));
    if (budget->seconds)
        text_printf(&limits, ", or %s", format_duration(budget->seconds).text);
    if (!isnan(budget->target))
        text_printf(&limits, ", or a value of %.15g", budget->target);
    if (spec->space->size < (budget->trials ? (double)budget->trials : INFINITY))
        text_printf(&limits, ", or all %.0f points of the space", spec->space->size);
    show("Budget      %s\n", limits.length ? limits.bytes + strlen(", or ") : "none");
}

void describe_unpassed(const struct spec *spec)
{
    if (!spec->command || command_names(spec, "args"))
        return;
    AUTO_TEXT struct text names = {};
    for (size_t i = 0; i < spec->space->count; i++)
        if (!command_names(spec, spec->space->names[i]))
            text_printf(&names, "%s%s", names.length ? ", " : "", spec->space->names[i]);
    if (names.length)
        say("Note: no argument holds %s; the program must read $HPS_PARAMS, or add \"{args}\".\n",
            names.bytes);
}

json_t *typical_trial(const struct spec *spec)
{
    const struct space *space = spec->space;
    AUTO_FREE double *unit = NEW(double, space->count), *point = NEW(double, space->count);
    for (size_t i = 0; i < space->count; i++)
        unit[i] = 0.5;
    space_from_unit(space, unit, point);
    for (size_t i = 0; i < space->count; i++) {
        if (!space->parameters[i].step)
            point[i] = round_to_digits(point[i], 3);
        unit[i] = space->parameters[i].guess;
    }
    space_pin(space, unit, point);
    json_t *params = space_to_json(space, point);
    struct invocation invocation = {.params = params, .trial_dir = "TRIAL_DIR"};
    return json_pack("{soso?}", "params", params, "command",
                     spec_runs_trials(spec) ? command_build(spec, &invocation) : nullptr);
}

void describe_spec(const struct spec *spec, const json_t *command)
{
    print_parameters(spec->space);
    print_goals(&spec->goals);
    print_budget(spec);
    show("Sampler     %s\nPruner      %s", sampler_names[spec->sampler],
         pruner_names[spec->pruner]);
    if (spec->max_steps)
        show(", over %g step%s\n", spec->max_steps, spec->max_steps == 1 ? "" : "s");
    else
        show("%s\n", spec->pruner == PRUNER_AUTO ? ", but off until max_steps is given" : "");
    AUTO_FREE char *line = format_command(command);
    show("Runs        %s\n", *line ? line : "nothing: you ask for trials and tell their results");
    describe_unpassed(spec);
}
