/* A method's code, as the JVM gives it back. */
#pragma once

#include "bytecode/body.h"
#include "session.h"

struct method {
    struct constants constants;
    struct input attribute; /* the body of a Code attribute, without the exception handlers */
    struct body body;       /* without pausers */
    struct output code_bytes, constant_bytes; /* which the others point into */
};

/* Call method_free whatever the result. */
bool method_read(struct session *session, jclass klass, jmethodID id, struct method *method);
void method_free(struct method *method);

/* "shop/Orders.lambda$price$0" for the class that the JVM made for that lambda, to be freed, or
 * NULL. */
char *method_of_lambda(struct session *session, jclass klass);
