#include "core/file.h"

#include "core/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

bool file_read(const char *path, size_t limit, struct text *text, struct error *error)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return fail_errno(error, "cannot open %s", path);
    char piece[BUFSIZ];
    ssize_t length;
    text_add_string(text, "");
    while ((length = read(file, piece, sizeof piece)) > 0 && text->length + length <= limit)
        text_add(text, piece, length);
    if (length < 0)
        fail_errno(error, "cannot read %s", path);
    if (length > 0)
        fail(error, "%s: larger than the limit of %zu bytes", path, limit);
    close(file);
    return length == 0;
}

bool write_all(int descriptor, const char *bytes, size_t length)
{
    while (length) {
        ssize_t written = write(descriptor, bytes, length);
        if (written < 0 && errno != EINTR)
            return false;
        if (written > 0) {
            bytes += written;
            length -= written;
        }
    }
    return true;
}

char *sibling_program(const char *name)
{
    char self[PATH_MAX] = "";
    if (readlink("/proc/self/exe", self, sizeof self - 1) < 0)
        return xstrdup(name);
    return xasprintf("%s/%s", dirname(self), name);
}
