#include "daemon/folder.h"

#include "core/file.h"
#include "core/memory.h"
#include "core/rpc.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

static bool holds_only_our_files(DIR *entries)
{
    for (struct dirent *entry; (entry = readdir(entries));) {
        const char *name = entry->d_name;
        struct stat status;
        if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0 ||
            fstatat(dirfd(entries), name, &status, AT_SYMLINK_NOFOLLOW) < 0)
            continue;
        bool is_ours = strncmp(name, "hps", strlen("hps")) == 0 || strcmp(name, TRIALS_FOLDER) == 0;
        if (!is_ours || status.st_uid != geteuid())
            return false;
    }
    return true;
}

/* A folder with other things in it is not ours to change. What we put there is private by itself.
 */
static bool make_private(const char *folder, DIR *entries, struct error *error)
{
    struct stat status;
    if (fstat(dirfd(entries), &status) < 0)
        return fail_errno(error, "cannot look at %s", folder);
    bool is_mine = status.st_uid == geteuid(), is_shared = status.st_mode & (S_IWGRP | S_IWOTH);
    if (is_mine && !(status.st_mode & S_ISVTX) && holds_only_our_files(entries))
        return fchmod(dirfd(entries), 0700) == 0 || fail_errno(error, "cannot protect %s", folder);
    return (is_mine && !is_shared) ||
           fail_as(error, ERROR_FAILED,
                   "%s %s; give --dir a folder of your own, such as a new one inside it", folder,
                   is_mine ? "is shared with other users" : "belongs to another user");
}

bool folder_prepare(const char *folder, struct error *error)
{
    if (!folder_make(folder, error))
        return false;
    DIR *entries = opendir(folder);
    if (!entries)
        return fail_errno(error, "cannot open the folder %s", folder);
    bool is_private = make_private(folder, entries, error);
    closedir(entries);
    return is_private;
}

static bool take_lock(int lock, const char *folder, const char *path, struct error *error)
{
    bool is_free = flock(lock, LOCK_EX | LOCK_NB) == 0;
    if (!is_free && errno != EWOULDBLOCK)
        return fail_errno(error, "cannot lock %s", path);
    AUTO_FREE char *host = state_folder_other_host(folder);
    if (!is_free && !host)
        return fail_as(error, ERROR_CONFLICT, "another daemon holds %s", path);
    /* Some network file systems keep each machine's locks to itself. */
    if (host && (!is_free || file_is_remote(path)))
        return fail_as(error, ERROR_FAILED,
                       "the daemon of this folder runs on the host %s; use it there%s%s", host,
                       is_free ? ", or if it is surely gone, remove " : "", is_free ? path : "");
    struct utsname here;
    return (uname(&here) == 0 && dprintf(lock, "%s\n", here.nodename) > 0 &&
            fdatasync(lock) == 0) ||
           fail_errno(error, "cannot write %s", path);
}

int folder_lock(const char *folder, struct error *error)
{
    AUTO_FREE char *path = xasprintf("%s/" LOCK_FILE, folder);
    int lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (lock < 0) {
        fail_errno(error, "cannot open %s", path);
    } else if (!take_lock(lock, folder, path, error)) {
        close(lock);
        lock = -1;
    }
    return lock;
}

void folder_unlock(int lock)
{
    /* Writing over the name keeps the file's block, which a full disk might not give back. */
    if (pwrite(lock, "\n", 1, 0) < 0)
        perror("cannot clear " LOCK_FILE);
    close(lock);
}

/* A copy of a read-only data set is closed to its owner. Returns whether that is now mended. */
static bool open_up(const char *folder)
{
    const int all = R_OK | W_OK | X_OK;
    return access(folder, all) < 0 && chmod(folder, 0700) == 0 && access(folder, all) == 0;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    if (remove(path) < 0 && (type == FTW_DP || type == FTW_DNR) && open_up(path))
        folder_remove(path, &(struct error){});
    return 0;
}

bool folder_remove(const char *folder, struct error *error)
{
    enum { OPEN_AT_ONCE = 16 };
    nftw(folder, remove_entry, OPEN_AT_ONCE, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
    return rmdir(folder) == 0 || errno == ENOENT || fail_errno(error, "cannot remove %s", folder);
}
