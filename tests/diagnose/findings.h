/* Short ways to diagnose dumps in a test. */
#pragma once

#include "diagnose/diagnosis.h"

#define DUMPS_DIR SOURCE_DIR "/tests/diagnose/data"

/* The contents of files under data/, named with spaces between them, one after another. */
GString *load_dumps(const char *names);

/* NULL if the bytes are refused. */
DumpFindings *diagnose_bytes(const GString *bytes, GError **error);

/* Fails the test if the bytes are refused. */
DumpFindings *diagnose(const GString *bytes);

const struct jvm_pool *worst_pool(const DumpFindings *findings);
