/* Looks into a running JVM through our agent. docs/jvm.md gives the method. */
#pragma once

#include "base/foreign_snapshot.h"
#include "diagnose/diagnosis.h"

typedef struct live_jvm LiveJvm;

/* Attaches, or fails with a message that names the cause. */
LiveJvm *live_jvm_open(int pid, GError **error);
void live_jvm_close(LiveJvm *jvm);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LiveJvm, live_jvm_close)

/* Takes a second or more if threads may be stuck and no proof is at hand. */
DumpFindings *live_jvm_diagnose(LiveJvm *jvm, GError **error);

typedef struct jvm_watch JvmWatch;

/* With `names_every_task` it reads stacks each time, and otherwise only when a task has been slow.
 * The JVM must outlive the watch. */
JvmWatch *jvm_watch_create(LiveJvm *jvm, bool names_every_task);
void jvm_watch_destroy(JvmWatch *watch);

/* Looks now. It digs for a proof only if threads have stood still since the call before. */
ForeignSnapshot *jvm_watch_step(JvmWatch *watch, GError **error);

/* Whether the process has gone, or is only waiting for its parent to notice. */
bool live_jvm_has_ended(const LiveJvm *jvm);
