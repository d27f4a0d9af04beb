/* Past results, as a file of JSON Lines that only grows. */
#include "probe/history.h"

#include "base/duration.h"
#include "base/error.h"
#include "probe/render.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <jansson.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_TOTAL_MS 1e12
#define MAX_LINE_BYTES ((size_t)1 << 20) /* far more than a record with the longest URLs */
#define MAX_LEADING_DAMAGE 1000          /* lines before the first record */
#define RECORD_START "{\"history\":"

struct probe_history {
    char *path;
    FILE *file; /* read once; appends go to its descriptor */
};

static bool parse_record(json_t *value, struct probe_record *record)
{
    const char *result = NULL;
    double total_ms = 0;
    if (json_unpack(value, "{s:s, s:s, s:F}", "url", &record->url, "result", &result, "total_ms",
                    &total_ms) != 0 ||
        total_ms < 0 || total_ms > MAX_TOTAL_MS) {
        return false;
    }
    record->total_ns = (int64_t)(total_ms * NS_PER_MS);
    for (record->outcome = PROBE_OK; record->outcome <= PROBE_FAILED; record->outcome++) {
        if (strcmp(result, probe_outcome_name(record->outcome)) == 0) {
            return true;
        }
    }
    return false;
}

struct line {
    char *text; /* its first MAX_LINE_BYTES, and a NUL */
    size_t kept;
    int64_t length;
    bool is_ended;
};

/* Until a record shows that the file is a history, a line that is too long is not read to its end.
 * Returns false at the end of the stream. */
static bool take_line(FILE *stream, bool is_history, struct line *line)
{
    *line = (struct line){.text = line->text};
    int byte = 0;
    // NOLINTBEGIN(concurrency-mt-unsafe): no other thread has the stream
    while (!line->is_ended && (is_history || line->kept < MAX_LINE_BYTES) &&
           (byte = getc_unlocked(stream)) != EOF) {
        if (line->kept < MAX_LINE_BYTES) {
            line->text[line->kept++] = (char)byte;
        }
        line->length++;
        line->is_ended = byte == '\n';
    }
    // NOLINTEND(concurrency-mt-unsafe)
    line->text[line->kept] = '\0';
    return line->length > 0;
}

/* A torn line is removed, so the only line of a file must look like the start of a record. After
 * a crash, a file system may show unwritten bytes as zeros. */
static bool is_torn_start(const struct line *line)
{
    size_t written = strlen(line->text);
    for (size_t i = written; i < line->kept; i++) {
        if (line->text[i] != '\0') {
            return false;
        }
    }
    return line->kept < MAX_LINE_BYTES &&
           strncmp(line->text, RECORD_START, MIN(written, strlen(RECORD_START))) == 0;
}

/* Returns the line's version of the format, or 0 if it has none. */
static json_int_t read_line(const struct line *line, uint64_t number,
                            struct probe_history_reader *reader)
{
    size_t mark = g_str_has_prefix(line->text, "\xEF\xBB\xBF") ? 3 : 0;
    json_auto_t *value = json_loadb(line->text + mark, line->kept - mark, 0, NULL);
    json_int_t version = json_integer_value(json_object_get(value, "history"));
    if (value == NULL && !line->is_ended && (reader->records > 0 || is_torn_start(line))) {
        return 0;
    }
    reader->whole_bytes += line->length;
    reader->lacks_newline = !line->is_ended;

    struct probe_record record;
    if (version == PROBE_HISTORY_VERSION && parse_record(value, &record)) {
        reader->records++;
        reader->record(&record, reader->context);
    } else if (strspn(line->text, " \t\r\n") < line->kept && reader->damaged_lines++ == 0) {
        reader->first_damaged_line = number;
    }
    return version;
}

static bool not_a_history(const char *name, GError **error)
{
    return error_set(error, "%s is not a history of probes; name another file", name);
}

bool probe_history_read(FILE *stream, const char *name, struct probe_history_reader *reader,
                        GError **error)
{
    g_autofree char *text = g_malloc(MAX_LINE_BYTES + 1);
    struct line line = {.text = text};
    for (uint64_t number = 1; take_line(stream, reader->records > 0, &line); number++) {
        if (read_line(&line, number, reader) > PROBE_HISTORY_VERSION) {
            return error_set(error,
                             "%s:%" PRIu64 ": a newer lifeguard wrote this history; "
                             "upgrade, or name another file",
                             name, number);
        }
        if (reader->records == 0 &&
            (line.kept == MAX_LINE_BYTES || reader->damaged_lines > MAX_LEADING_DAMAGE)) {
            return not_a_history(name, error);
        }
    }
    if (ferror(stream)) {
        return error_set(error, "cannot read %s: %s", name, g_strerror(errno));
    }
    if (reader->records == 0 && reader->damaged_lines > 0) {
        return not_a_history(name, error);
    }
    return true;
}

void probe_history_render(const ProbeResult *result, GString *out)
{
    const struct probe_field fields[] = {
        {.name = "history", .kind = PROBE_FIELD_COUNT, .number = PROBE_HISTORY_VERSION},
        {.name = "time", .kind = PROBE_FIELD_TIME, .number = result->ended_at_us / G_USEC_PER_SEC},
    };
    probe_render_result(&(struct probe_style){.format = PROBE_FORMAT_JSON}, result,
                        &(struct probe_fields){fields, G_N_ELEMENTS(fields)}, out);
}

static bool cannot_write(const ProbeHistory *history, GError **error)
{
    return error_set(error, "cannot write %s: %s", history->path, g_strerror(errno));
}

static bool claim(const ProbeHistory *history, GError **error)
{
    struct stat status;
    if (history->file == NULL || fstat(fileno(history->file), &status) != 0) {
        return cannot_write(history, error);
    }
    if (!S_ISREG(status.st_mode)) {
        return error_set(error, "%s is not a regular file; a history must be", history->path);
    }
    if (flock(fileno(history->file), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        return error_set(error, "another process is writing %s; give each its own history",
                         history->path);
    }
    return true;
}

ProbeHistory *probe_history_open(const char *path, struct probe_history_reader *reader,
                                 GError **error)
{
    g_autoptr(ProbeHistory) history = g_new(ProbeHistory, 1);
    history->path = g_strdup(path);
    history->file = fopen(path, "a+e");
    if (!claim(history, error) || !probe_history_read(history->file, path, reader, error)) {
        return NULL;
    }
    int fd = fileno(history->file);
    if (ftruncate(fd, reader->whole_bytes) != 0 ||
        (reader->lacks_newline && write(fd, "\n", 1) != 1)) {
        cannot_write(history, error);
        return NULL;
    }
    return g_steal_pointer(&history);
}

void probe_history_close(ProbeHistory *history)
{
    g_clear_pointer(&history->file, fclose);
    g_free(history->path);
    g_free(history);
}

bool probe_history_append(ProbeHistory *history, const GString *lines, GError **error)
{
    int fd = fileno(history->file);
    off_t size_before = lseek(fd, 0, SEEK_END);
    size_t written = 0;
    ssize_t count = 0;
    while (written < lines->len &&
           (count = write(fd, lines->str + written, lines->len - written)) > 0) {
        written += (size_t)count;
    }
    if (written == lines->len && fdatasync(fd) == 0) {
        return true;
    }
    cannot_write(history, error);
    /* If this fails too, the next start removes the torn line. */
    G_GNUC_UNUSED int ignored = ftruncate(fd, size_before);
    return false;
}
