#include "core/file.h"

#include "core/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/vfs.h>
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

bool folder_make(const char *folder, struct error *error)
{
    if (mkdir(folder, 0700) == 0 || errno == EEXIST)
        return true;
    AUTO_FREE char *copy = xstrdup(folder);
    if (errno == ENOENT && !folder_make(dirname(copy), error))
        return false;
    return mkdir(folder, 0700) == 0 || errno == EEXIST ||
           fail_errno(error, "cannot make the folder %s", folder);
}

bool file_is_remote(const char *path)
{
    static const unsigned remote_types[] = {
        0x6969,     /* NFS */
        0xff534d42, /* CIFS */
        0xfe534d42, /* SMB2 */
        0x0bd00bd0, /* Lustre */
        0x47504653, /* GPFS */
        0x19830326, /* BeeGFS */
        0x00c36400, /* Ceph */
        0x5346414f, /* AFS */
        0x01021997, /* 9P */
        0x65735546, /* FUSE, as for sshfs and GlusterFS */
    };
    struct statfs system;
    if (statfs(path, &system) < 0)
        return false;
    for (size_t i = 0; i < COUNT(remote_types); i++)
        if ((unsigned)system.f_type == remote_types[i])
            return true;
    return false;
}
