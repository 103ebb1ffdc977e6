/* Stops the daemon when a file that it lives by is removed or replaced, as by `rm -r` of its
 * folder. It would otherwise go on running trials, out of anyone's reach and for nothing. */
#pragma once

#include <sys/stat.h>
#include <uv.h>

struct daemon;

struct lookout {
    uv_fs_event_t watch;
    char *path;
    ino_t inode;
};

void lookout_start(struct lookout *lookout, struct daemon *daemon, const char *name);
void lookout_stop(struct lookout *lookout);
