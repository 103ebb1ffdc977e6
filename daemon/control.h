/* What `hpsd start`, `stop` and `status` do. Each prints what it has to say. */
#pragma once

#include "daemon/daemon.h"

/* Without a list of GPUs in the settings, it finds the machine's own. */
bool control_start(struct settings *settings, bool foreground, struct error *error);
bool control_stop(const char *folder, bool kill_trials, struct error *error);
bool control_status(const char *folder, struct error *error);
