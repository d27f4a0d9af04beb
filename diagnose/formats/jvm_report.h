/* The JVM's own "Found one Java-level deadlock" report. Without jstack's -l, it is the only place
 * that names the holder of a ReentrantLock. Its conclusion is not taken over, because it also
 * counts a timed tryLock. */
#pragma once

#include "dump.h"

struct jvm_report {
    GArray *entries; /* NULL outside a report */
};

/* Takes each line after a dump's threads, and adds the holders to the dump. */
void jvm_report_read(struct jvm_report *report, struct dump *dump, struct span line);
void jvm_report_clear(struct jvm_report *report);
