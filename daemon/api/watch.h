/* study.watch: connections that want to hear of each change to a study. */
#pragma once

#include "daemon/api/server.h"
#include "daemon/study/change.h"

void watch_announce(struct server *server, const struct change *change);
void watch_forget(struct server *server, const struct connection *connection);

/* Whether a connection that has stopped writing has nothing more to hear. */
bool watch_is_over(const struct connection *connection);
