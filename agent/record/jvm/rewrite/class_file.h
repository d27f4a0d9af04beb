/* Puts the hooks into a class file. */
#pragma once

#include "bytecode/bytes.h"

enum rewritten {
    CLASS_UNCHANGED,
    CLASS_REWRITTEN,
    CLASS_REFUSED, /* it needs hooks, and is malformed or has no room for them */
};

/* The caller frees `out->bytes` whatever the result. */
enum rewritten class_rewrite(struct input class_file, bool is_application, struct output *out);

/* The class whose two native methods the hooks call. */
void hooks_class_write(struct output *out);
