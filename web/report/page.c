/* One self-contained HTML page, from files that are compiled in. */
#include "report/page.h"

extern const struct embedded_file shared_page_files[];
extern const struct embedded_file report_page_files[];

static void append_files(GString *out, const struct embedded_file *files, const char *suffix)
{
    for (; files->name != NULL; files++) {
        if (g_str_has_suffix(files->name, suffix)) {
            g_string_append(out, files->bytes);
        }
    }
}

static char *join_files(const struct embedded_file *files, const char *suffix)
{
    GString *out = g_string_new(NULL);
    append_files(out, shared_page_files, suffix);
    append_files(out, files, suffix);
    return g_string_free(out, FALSE);
}

/* The modules become one, in which each already sees what it would import. */
static char *join_modules(const struct embedded_file *files)
{
    g_autofree char *modules = join_files(files, ".js");
    g_autoptr(GRegex) imports = g_regex_new("^import [^;]*;\n", G_REGEX_MULTILINE, 0, NULL);
    return g_regex_replace_literal(imports, modules, -1, 0, "", 0, NULL);
}

static char *digest_of(const char *text)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    guint8 digest[32];
    gsize length = sizeof digest;
    g_checksum_update(checksum, (const guchar *)text, -1);
    g_checksum_get_digest(checksum, digest, &length);
    return g_base64_encode(digest, length);
}

/* With no '<' in it, a scenario's text cannot end the element that holds it. */
static int append_json(const char *bytes, size_t length, void *out)
{
    for (size_t i = 0; i < length; i++) {
        if (bytes[i] == '<') {
            g_string_append(out, "\\u003c");
        } else {
            g_string_append_c(out, bytes[i]);
        }
    }
    return 0;
}

GString *page_render(const char *title, const struct embedded_file *files, const json_t *data)
{
    g_autofree char *style = join_files(files, ".css");
    g_autofree char *script = join_modules(files);
    g_autofree char *style_digest = digest_of(style);
    g_autofree char *script_digest = digest_of(script);
    g_autofree char *safe_title = g_markup_escape_text(title, -1);
    GString *out = g_string_new(NULL);
    g_string_append_printf(
        out,
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
        "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
        "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
        "style-src 'sha256-%s'; script-src 'sha256-%s'; connect-src 'self'; img-src data:\">\n"
        "<title>%s</title>\n<link rel=\"icon\" href=\"data:,\">\n<style>%s</style>\n"
        "<body>\n<noscript>This page needs JavaScript.</noscript>\n"
        "<script type=\"application/json\" id=\"data\">",
        style_digest, script_digest, safe_title, style);
    json_dump_callback(data, append_json, out, JSON_COMPACT);
    g_string_append_printf(out, "</script>\n<script type=\"module\">%s</script>\n", script);
    return out;
}

GString *page_render_report(json_t *playbacks)
{
    return page_render("lifeguard report", report_page_files, playbacks);
}
