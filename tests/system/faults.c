/* Preloaded into hpsd, this fails one write or sync of its database. The file $HPS_FAULTS holds a
 * count, which each such call lowers; the call that takes it to 0 fails. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static _Atomic int64_t *countdown;

[[gnu::constructor]] static void map_countdown()
{
    const char *path = getenv("HPS_FAULTS");
    int file = path ? open(path, O_RDWR) : -1;
    if (file >= 0) {
        countdown = mmap(nullptr, sizeof *countdown, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
        close(file);
    }
}

static bool fails(int cause)
{
    if (!countdown || --*countdown)
        return false;
    errno = cause;
    return true;
}

#define REAL(function) ((typeof(function) *)dlsym(RTLD_NEXT, #function))

/* The names of the parameters are the C library's own. */
/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
ssize_t pwrite64(int file, const void *bytes, size_t length, off64_t offset)
{
    return fails(ENOSPC) ? -1 : REAL(pwrite64)(file, bytes, length, offset);
}

int fdatasync(int file)
{
    return fails(EIO) ? -1 : REAL(fdatasync)(file);
}

int fsync(int file)
{
    return fails(EIO) ? -1 : REAL(fsync)(file);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
