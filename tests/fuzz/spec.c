/* Any spec that is accepted gives points that lie in its space, and commands that can be built. */
#include "core/command.h"
#include "core/hash.h"
#include "core/memory.h"
#include "tests/fuzz/fuzz.h"

#include <assert.h>

static void try_point(const struct spec *spec, uint64_t seed)
{
    const struct space *space = spec->space;
    AUTO_FREE double *unit = NEW(double, space->count);
    AUTO_FREE double *point = NEW(double, space->count);
    AUTO_FREE double *back = NEW(double, space->count);
    for (size_t i = 0; i < space->count; i++)
        unit[i] = seed < 2 ? (double)seed : hash_to_unit(hash_mix(seed, i));
    space_from_unit(space, unit, point);
    AUTO_JSON json_t *params = space_to_json(space, point);
    AUTO_FREE char *text = json_text(params);
    AUTO_JSON json_t *read = json_loads(text, 0, nullptr);
    struct error error;
    assert(space_from_json(space, read, true, back, &error));
    assert(space_hash(space, point) == space_hash(space, back));
    if (spec_runs_trials(spec))
        json_decref(command_build(spec, &(struct invocation){params, 0, 0, "/"}));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_JSON json_t *source = json_loadb((const char *)data, size, 0, nullptr);
    struct error error = {};
    struct spec *spec = source ? spec_parse(source, &error) : nullptr;
    assert(spec || !source || *error.message);
    for (uint64_t seed = 0; spec && seed < 4; seed++)
        try_point(spec, seed);
    spec_release(spec);
    return 0;
}
