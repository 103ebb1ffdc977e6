#include "daemon/lookout.h"

#include "core/memory.h"
#include "daemon/daemon.h"

#include <errno.h>

static void on_event(uv_fs_event_t *watch, const char *name, int events, int status)
{
    const struct lookout *lookout = (struct lookout *)watch;
    struct stat file;
    bool is_gone = stat(lookout->path, &file) < 0 ? errno == ENOENT
                                                  : !file.st_nlink || file.st_ino != lookout->inode;
    if (!is_gone)
        return;
    daemon_log("%s is gone", lookout->path);
    uv_fs_event_stop(watch);
    struct daemon *daemon = watch->loop->data;
    daemon->is_evicted = true;
    daemon_stop(daemon, true);
}

void lookout_start(struct lookout *lookout, struct daemon *daemon, const char *name)
{
    struct stat file;
    lookout->path = xasprintf("%s/%s", daemon->settings->folder, name);
    uv_fs_event_init(&daemon->loop, &lookout->watch);
    uv_unref((uv_handle_t *)&lookout->watch);
    if (stat(lookout->path, &file) < 0)
        return;
    lookout->inode = file.st_ino;
    uv_fs_event_start(&lookout->watch, on_event, lookout->path, 0);
}

void lookout_stop(struct lookout *lookout)
{
    uv_close((uv_handle_t *)&lookout->watch, nullptr);
    free(lookout->path);
}
