lifeguard(1)

# NAME

lifeguard - find, predict and rule out thread-pool starvation

# SYNOPSIS

*lifeguard* _command_ [_option_...] [_argument_...]

*lifeguard* --help | --version

# DESCRIPTION

A task that waits for another task in its own pool holds a thread while it
waits. Once as many such tasks run as the pool has threads, the pool freezes,
with an idle processor and no lock to blame. *lifeguard* runs such designs on
real threads, proves them safe or finds the schedule that freezes them, and
finds the fault in a running or dumped process.

A _SCENARIO_ is a YAML file that describes pools, stages and load, or *-* for
standard input, or a name from *lifeguard list*. A _TIME_ or _DURATION_ is a
number with us, ms, s, m, h or d.

Results go to standard output. Progress and errors go to standard error.

# COMMANDS

@COMMANDS@

# EXIT STATUS

*0*
	Fine.

*1*
	A finding: a verdict that was not expected, a site that is not OK, or a
	starved pool.

*2*
	Bad usage or input, or results that could not be written.

*3*
	Undecided.

# ENVIRONMENT

*NO_COLOR*
	If it is set and not empty, output has no colour.

# SEE ALSO

The manual's pages, in _/usr/share/doc/lifeguard_.
