/* Reads the fields of a look's objects. */
#include "look.h"

#include <string.h>

static const struct field *find(const struct object *object, const char *name)
{
    for (size_t i = 0; object != NULL && i < object->field_count; i++) {
        if (strcmp(object->fields[i].name, name) == 0) {
            return &object->fields[i];
        }
    }
    return NULL;
}

bool object_has(const struct object *object, const char *field)
{
    return find(object, field) != NULL;
}

bool object_is(const struct object *object, enum object_kind kind)
{
    return object != NULL && object->kind == kind;
}

struct object *object_get(const struct object *object, const char *field)
{
    const struct field *found = find(object, field);
    return found != NULL ? found->object : NULL;
}

const char *object_text(const struct object *object, const char *field)
{
    const struct field *found = find(object, field);
    return found != NULL ? found->text : NULL;
}

int64_t object_number(const struct object *object, const char *field)
{
    const struct field *found = find(object, field);
    if (found != NULL && found->kind != FIELD_NUMBER) {
        found = find(found->object, "value");
    }
    return found != NULL && found->kind == FIELD_NUMBER ? found->number : 0;
}

void object_add_elements(const struct object *array, GPtrArray *elements)
{
    for (size_t i = 0; array != NULL && i < array->field_count; i++) {
        if (array->fields[i].object != NULL) {
            g_ptr_array_add(elements, array->fields[i].object);
        }
    }
}

bool thread_has_frame(const struct look_thread *thread, const char *part)
{
    for (unsigned i = 0; thread->frames != NULL && i < thread->frames->len; i++) {
        if (strstr(thread->frames->pdata[i], part) != NULL) {
            return true;
        }
    }
    return false;
}
