/* The corners of jansson that every JSON writer meets. */
#include "base/json_text.h"

#include <glib.h>
#include <math.h>

json_t *json_text(const char *text)
{
    if (text == NULL) {
        return json_null();
    }
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}

json_t *json_number_or_null(double number)
{
    return isfinite(number) ? json_real(number) : json_null();
}

void json_set_count(json_t *object, const char *key, uint64_t count)
{
    json_object_set_new(object, key, json_integer((json_int_t)count));
}

void json_print_line(FILE *stream, json_t *value)
{
    json_dumpf(value, stream, JSON_REAL_PRECISION(12) | JSON_ENCODE_ANY);
    fputc('\n', stream);
    json_decref(value);
}
