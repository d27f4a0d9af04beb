/* What an earlier release stored. */
#pragma once

/* A file from stored/, with its URLs on this port. */
char *read_stored(const char *name, int port);
