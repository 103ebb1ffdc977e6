hpsctl(1)

# NAME

hpsctl - run hyper-parameter searches and read their results

# SYNOPSIS

*hpsctl* [--dir _FOLDER_] [--json] _COMMAND_ ...

# DESCRIPTION

hpsctl is the client of *hpsd*(1). A _study_ is one search, described by a
space.json; a _trial_ is one run with one choice of values. Where a command takes
a TRIAL, that is a number or *best*. Options may stand anywhere before *--*.

*--dir* _FOLDER_
	The daemon's state folder; else $HPS_DIR, else $XDG_STATE_HOME/hps, else
	~/.local/state/hps.

*--json*
	Print the result as JSON.

*-h*, *--help*, *--version*
	Show help, for hpsctl or for a command; or the version.

# COMMANDS

@HELP@

# ENVIRONMENT

*HPS_DIR*, *XDG_STATE_HOME*
	Where the daemon is.

*NO_COLOR*
	Unless it is empty, nothing is coloured.

Trials run in the folder and with the environment of the *submit* that made their
study.

# EXIT STATUS

0 if done, 1 if it failed, 2 for wrong usage or invalid input, and 130 if Ctrl-C
ended a wait; the study then keeps running. *submit --wait*, *wait* and *watch*
succeed only if the study ends with a complete trial. *rerun* passes on its
command's status.

# SEE ALSO

*hpsd*(1), *hpstrain*(1), and the manual in share/doc/hps.
