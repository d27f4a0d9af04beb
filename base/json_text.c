/* The corners of jansson that every JSON reader and writer meets. */
#include "base/json_text.h"

#include "base/duration.h"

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

const char *json_get_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text != NULL ? text : "";
}

long long json_get_count(const json_t *object, const char *key)
{
    long long count = json_integer_value(json_object_get(object, key));
    return MAX(count, 0);
}

int64_t json_get_ns(const json_t *object, const char *key_in_ms)
{
    double ms = json_number_value(json_object_get(object, key_in_ms));
    return (int64_t)(CLAMP(ms, 0, 1e12) * NS_PER_MS);
}

void json_set_flag(json_t *object, const char *key, bool flag)
{
    json_object_set_new(object, key, json_boolean(flag));
}

void json_set_text(json_t *object, const char *key, const char *text)
{
    json_object_set_new(object, key, json_text(text[0] != '\0' ? text : NULL));
}
