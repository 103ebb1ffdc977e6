hpsd(1)

# NAME

hpsd - hyper-parameter search daemon

# SYNOPSIS

*hpsd start* [--dir _FOLDER_] [--cpus _N_] [--gpus _LIST_] [--foreground]++
*hpsd stop* [--dir _FOLDER_] [--kill-trials]++
*hpsd status* [--dir _FOLDER_]

# DESCRIPTION

hpsd proposes trials, runs them as subprocesses, records their results in SQLite
and serves them over JSON-RPC on a Unix socket. Each user runs their own.
*hpsctl*(1) is its client.

*start*
	Starts the daemon, and returns once its socket answers. It adopts the trials
	that an earlier daemon left running. If one runs already, it says so and
	succeeds.

*stop*
	Returns once the daemon is gone. Running trials go on.

*status*
	Says whether a daemon runs, and how busy it is.

# OPTIONS

*--dir* _FOLDER_
	The state folder; else $HPS_DIR, else $XDG_STATE_HOME/hps, else
	~/.local/state/hps.

*--cpus* _N_
	How many processors all trials may take together; else all.

*--gpus* _LIST_
	The GPUs to share out among trials, such as 0,1; else
	$CUDA_VISIBLE_DEVICES, else all.

*--foreground*
	Do not detach, and log to standard error.

*--kill-trials*
	End the running trials too. They run again after the next start.

*--help*, *--version*
	Show help, or the version.

# FILES

The state folder is private to its owner.

_hps.db_
	Studies and results. *sqlite3*(1) can read it.

_hpsd.sock_
	The socket.

_hpsd.log_
	The daemon's own log.

_trials/_
	A folder for each trial, with its output and files.

# EXIT STATUS

0 if done, 1 if it failed, 2 for wrong usage.

# EXAMPLES

To have systemd keep it running:

```
systemctl --user enable --now hpsd
loginctl enable-linger
```

To start it by hand, and run a search:

```
hpsd start && hpsctl submit space.json --wait
```

# SEE ALSO

*hpsctl*(1), *hpstrain*(1), and the manual in share/doc/hps.
