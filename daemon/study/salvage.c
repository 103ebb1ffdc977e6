#include "daemon/study/salvage.h"

#include "core/memory.h"

#include <string.h>

/* Removes the innermost member on the path with which a message starts, if there is one. */
static bool remove_named(json_t *parent, const char *path)
{
    if (*path == '[') {
        char *end;
        size_t index = strtoul(path + 1, &end, 10);
        return *end == ']' && remove_named(json_array_get(parent, index), end + 1);
    }
    path += *path == '.';
    const char *key;
    json_t *member;
    json_object_foreach (parent, key, member) {
        size_t length = strlen(key);
        if (strncmp(path, key, length) == 0 && strspn(path + length, ".[:"))
            return remove_named(member, path + length) || json_object_del(parent, key) == 0;
    }
    return false;
}

static struct spec *parse_the_rest(const json_t *stored)
{
    AUTO_JSON json_t *rest = json_is_object(stored) ? json_deep_copy(stored) : json_object();
    struct spec *spec;
    struct error fault;
    for (bool is_last_resort = false; !(spec = spec_parse(rest, &fault));) {
        if (remove_named(rest, fault.message))
            continue;
        if (is_last_resort)
            json_object_clear(rest);
        /* They are all that a spec cannot do without. */
        json_object_set_new(rest, "parameters", json_pack("{s[n]}", "unreadable"));
        is_last_resort = true;
    }
    return spec;
}

struct spec *salvage_spec(json_t *stored)
{
    struct error fault;
    struct spec *spec = spec_parse(stored, &fault);
    if (spec)
        return spec;
    spec = parse_the_rest(stored);
    spec->refusal =
        xasprintf("this release refuses its spec, so it needs an update: %s", fault.message);
    return spec;
}
