/* Past results, as a file of JSON Lines. */
#include "probe/history.h"

#include "base/duration.h"
#include "base/error.h"
#include "base/stop_signal.h"
#include "base/text_decoder.h"
#include "probe/append.h"
#include "probe/mask.h"
#include "probe/render.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_TOTAL_MS 1e12
#define MAX_LINE_BYTES ((size_t)1 << 20) /* far more than a record with the longest URLs */
#define MAX_LEADING_DAMAGE 1000          /* lines before the first record */
#define FINGERPRINT_BYTES 4096
#define RECORD_START "{\"history\":"

struct probe_history {
    char *path;
    FILE *file; /* read once; appends go to its descriptor */
    struct stat status;
    struct probe_history_place end;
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
    record->total_ns = llround(total_ms * NS_PER_MS);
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
static json_int_t read_line(const struct line *line, struct probe_history_reader *reader)
{
    size_t mark = byte_order_mark_length(line->text, line->kept);
    json_auto_t *value = json_loadb(line->text + mark, line->kept - mark, 0, NULL);
    json_int_t version = json_integer_value(json_object_get(value, "history"));
    if (value == NULL && !line->is_ended && (reader->is_history || is_torn_start(line))) {
        return 0;
    }
    reader->whole.bytes += line->length;
    reader->whole.lines++;
    reader->lacks_newline = !line->is_ended;

    struct probe_record record;
    json_t *figures = version == PROBE_HISTORY_VERSION ? json_object_get(value, "figures") : NULL;
    if (figures != NULL && (reader->figures == NULL || reader->figures(figures, reader->context))) {
        reader->is_history = true;
    } else if (version == PROBE_HISTORY_VERSION && parse_record(value, &record)) {
        reader->is_history = true;
        reader->records++;
        reader->record(&record, reader->context);
    } else if (strspn(line->text, " \t\r\n") < line->kept && reader->damaged_lines++ == 0) {
        reader->first_damaged_line = reader->whole.lines;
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
    while (stop_signal_received() == 0 && take_line(stream, reader->is_history, &line)) {
        if (read_line(&line, reader) > PROBE_HISTORY_VERSION) {
            return error_set(error,
                             "%s:%" PRIu64 ": a newer lifeguard wrote this history; "
                             "upgrade, or name another file",
                             name, reader->whole.lines);
        }
        if (!reader->is_history &&
            (line.kept == MAX_LINE_BYTES || reader->damaged_lines > MAX_LEADING_DAMAGE)) {
            return not_a_history(name, error);
        }
    }
    if (ferror(stream)) {
        return error_set(error, "cannot read %s: %s", name, g_strerror(errno));
    }
    if (!reader->is_history && reader->damaged_lines > 0 && feof(stream)) {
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
    g_autofree char *key = probe_url_key(result->url->text);
    ProbeUrl url = {.text = key};
    ProbeResult stored = *result;
    stored.url = &url;
    stored.final_url = result->redirects > 0 ? result->final_url : &url;
    probe_render_result(&(struct probe_style){.format = PROBE_FORMAT_JSON}, &stored,
                        &(struct probe_fields){fields, G_N_ELEMENTS(fields)}, out);
}

static bool cannot_write(const ProbeHistory *history, GError **error)
{
    return error_set(error, "cannot write %s: %s", history->path, g_strerror(errno));
}

static bool claim(ProbeHistory *history, GError **error)
{
    if (history->file == NULL || fstat(fileno(history->file), &history->status) != 0) {
        cannot_write(history, error);
        return false;
    }
    if (!S_ISREG(history->status.st_mode)) {
        return error_set(error, "%s is not a regular file; a history must be", history->path);
    }
    if (flock(fileno(history->file), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        return error_set(error, "another process is writing %s; give each its own history",
                         history->path);
    }
    return true;
}

ProbeHistory *probe_history_open(const char *path, GError **error)
{
    g_autoptr(ProbeHistory) history = g_new0(ProbeHistory, 1);
    history->path = g_strdup(path);
    int fd = open(path, O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    history->file = fd >= 0 ? fdopen(fd, "a+") : NULL;
    return claim(history, error) ? g_steal_pointer(&history) : NULL;
}

void probe_history_close(ProbeHistory *history)
{
    g_clear_pointer(&history->file, fclose);
    g_free(history->path);
    g_free(history);
}

bool probe_history_load(ProbeHistory *history, struct probe_history_reader *reader, GError **error)
{
    fseeko(history->file, reader->whole.bytes, SEEK_SET);
    if (!probe_history_read(history->file, history->path, reader, error)) {
        return false;
    }
    if (stop_signal_received() != 0) {
        return true;
    }
    int fd = fileno(history->file);
    history->end = reader->whole;
    history->end.bytes += reader->lacks_newline;
    return (ftruncate(fd, reader->whole.bytes) == 0 &&
            (!reader->lacks_newline || write(fd, "\n", 1) == 1)) ||
           cannot_write(history, error);
}

struct probe_history_place probe_history_end(const ProbeHistory *history)
{
    return history->end;
}

int probe_history_mode(const ProbeHistory *history)
{
    return (int)(history->status.st_mode & DEFFILEMODE);
}

char *probe_history_fingerprint(const ProbeHistory *history, int64_t bytes)
{
    int fd = fileno(history->file);
    guchar ends[2 * FINGERPRINT_BYTES];
    ssize_t length = CLAMP(bytes, 0, FINGERPRINT_BYTES);
    if (pread(fd, ends, (size_t)length, 0) != length ||
        pread(fd, ends + length, (size_t)length, bytes - length) != length) {
        return NULL;
    }
    g_autofree char *sum = g_compute_checksum_for_data(G_CHECKSUM_SHA256, ends, 2 * (size_t)length);
    return g_strdup_printf("%ju %s", (uintmax_t)history->status.st_ino, sum);
}

bool probe_history_append(ProbeHistory *history, const GString *lines, GError **error)
{
    if (!probe_append(fileno(history->file), lines, true)) {
        return cannot_write(history, error);
    }
    history->end.bytes += (int64_t)lines->len;
    for (const char *at = lines->str; (at = strchr(at, '\n')) != NULL; at++) {
        history->end.lines++;
    }
    return true;
}

static void swap_files(ProbeHistory *history, ProbeHistory *next)
{
    const ProbeHistory last = *history;
    *history = (ProbeHistory){last.path, next->file, next->status, next->end};
    next->file = last.file;
}

static void pass_over(const struct probe_record *record, void *context)
{
    (void)record;
    (void)context;
}

bool probe_history_follow(ProbeHistory *history, bool *is_new, GError **error)
{
    struct stat named;
    bool is_same = stat(history->path, &named) == 0 && named.st_ino == history->status.st_ino &&
                   named.st_dev == history->status.st_dev;
    if (is_same && named.st_size >= history->end.bytes) {
        return true;
    }
    *is_new = true;
    g_autoptr(ProbeHistory) next = is_same ? NULL : probe_history_open(history->path, error);
    struct probe_history_reader reader = {.record = pass_over};
    if ((!is_same && next == NULL) ||
        !probe_history_load(is_same ? history : next, &reader, error)) {
        return false;
    }
    if (stop_signal_received() != 0) {
        return error_set(error, "stopped before %s was read", history->path);
    }
    if (!is_same) {
        swap_files(history, next);
    }
    return true;
}

bool probe_history_renew(ProbeHistory *history, const GString *lines, GError **error)
{
    /* A symbolic link must go on leading to the history, which may be on another disk. */
    g_autofree char *path = realpath(history->path, NULL);
    if (path == NULL) {
        return cannot_write(history, error);
    }
    g_autofree char *previous = g_strconcat(path, ".previous", NULL);
    g_autofree char *draft = g_strdup_printf("%s.%08x", path, g_random_int());
    g_autoptr(ProbeHistory) next = probe_history_open(draft, error);
    bool is_renewed = next != NULL && probe_history_append(next, lines, error) &&
                      ((fchmod(fileno(next->file), (mode_t)probe_history_mode(history)) == 0 &&
                        (unlink(previous) == 0 || errno == ENOENT) && link(path, previous) == 0 &&
                        rename(draft, path) == 0) ||
                       cannot_write(history, error));
    if (is_renewed) {
        next->status.st_mode = history->status.st_mode;
        swap_files(history, next);
    } else {
        unlink(draft);
    }
    return is_renewed;
}
