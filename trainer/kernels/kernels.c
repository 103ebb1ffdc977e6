#include "trainer/kernels/kernels.h"

#include "core/memory.h"
#include "core/suggest.h"

#include <string.h>

#define PARTS_OF(set) has_##set, &tiles_##set, &units_##set, losses_##set, &vectors_##set

#ifdef __x86_64__
DECLARE_KERNELS(avx512);
DECLARE_KERNELS(avx2);

static bool has_avx2()
{
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
           __builtin_cpu_supports("bmi");
}

static bool has_avx512()
{
    return has_avx2() && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq");
}
#endif

DECLARE_KERNELS(portable);

static bool has_portable()
{
    return true;
}

const struct kernels all_kernels[] = {
#ifdef __x86_64__
    {"avx512", PARTS_OF(avx512)},
    {"avx2", PARTS_OF(avx2)},
#endif
    {"portable", PARTS_OF(portable)},
};
const size_t kernels_count = COUNT(all_kernels);

const struct kernels *kernels_find(const char *name, struct error *error)
{
    const char *names[COUNT(all_kernels)];
    size_t count = 0;
    for (const struct kernels *set = all_kernels; set < all_kernels + kernels_count; set++) {
        if (!set->supported())
            continue;
        if (!name || strcmp(name, set->name) == 0)
            return set;
        names[count++] = set->name;
    }
    fail_unknown(error, "instruction set for this processor", name, names, count);
    return nullptr;
}
