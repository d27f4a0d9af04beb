/* The tables of facts, and the file that they go to. */
#include "core/facts.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LINE_BYTES 1024
#define LAST_COUNT_WRITTEN 1024

struct facts facts;

/* It is held for less time than a sleep and a wake take, so a thread spins for it first. */
static pthread_mutex_t lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
static char folder[PATH_MAX];
static int log_file = -1;
static struct map ids;
static int counts[LOG_TYPES];
static uint64_t process;
static off_t log_length;
static uint32_t line_ends[LOG_TYPES][LOG_MAX_ID + 1]; /* 0 until the fact has a line */

bool facts_open(void)
{
    const char *named = secure_getenv(LOG_FOLDER_VARIABLE);
    if (named == NULL) {
        return false;
    }
    snprintf(folder, sizeof folder, "%s", named);
    char path[PATH_MAX + 32];
    snprintf(path, sizeof path, "%s/XXXXXX" LOG_SUFFIX, folder);
    log_file = mkostemps(path, sizeof LOG_SUFFIX - 1, O_CLOEXEC);
    process = hash_text(path);
    return log_file >= 0;
}

uint64_t facts_process(void)
{
    return process;
}

int facts_open_beside(const char *name)
{
    char path[PATH_MAX + 32];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
}

void facts_lock(void)
{
    pthread_mutex_lock(&lock);
}

void facts_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

/* A fact's line is as long each time, so that it can be written over. */
static void write_line(enum log_type type, const void *row, const char *text)
{
    char line[LINE_BYTES];
    int length = snprintf(line, sizeof line, "%d", (int)type);
    for (size_t i = 0; i < log_field_count(type); i++) {
        int64_t field = 0;
        memcpy(&field, (const char *)row + i * sizeof field, sizeof field);
        length += snprintf(line + length, sizeof line - (size_t)length, " %19" PRId64, field);
    }
    line[length++] = '\t';
    for (; *text != '\0' && length < LINE_BYTES - 1; text++) {
        line[length++] = (char)(*text == '\n' ? ' ' : *text);
    }
    line[length++] = '\n';
    uint32_t *end = &line_ends[type][*(const int64_t *)row];
    if (*end == 0) {
        log_length += length;
        *end = (uint32_t)log_length;
    }
    if (pwrite(log_file, line, (size_t)length, (off_t)*end - length) != length) {
        /* A log with a line missing could pass for a safe design. The reader refuses one that
         * is cut to a byte, and cutting it needs no room on the disk. */
        if (log_file >= 0 && ftruncate(log_file, 1) == 0) {
            log_file = -1;
        }
    }
}

void fact_gap(const char *text)
{
    uint64_t key = hash_mix(LOG_GAP, hash_text(text));
    if (map_get(&ids, key) == 0 && counts[LOG_GAP] < LOG_MAX_ID) {
        map_put(&ids, key, 1);
        write_line(LOG_GAP, &(struct log_gap){++counts[LOG_GAP]}, text);
    }
}

int fact_find(enum log_type type, uint64_t key, bool *is_new)
{
    key = hash_mix(type, key);
    int id = (int)map_get(&ids, key);
    *is_new = false;
    if (id != 0) {
        return id;
    }
    if (counts[type] == LOG_MAX_ID || !map_put(&ids, key, (uint64_t)counts[type] + 1)) {
        fact_gap("The program does more different things than the recorder has room for.");
        return 0;
    }
    *is_new = true;
    return ++counts[type];
}

void fact_write(enum log_type type, int id)
{
    if (id == 0) {
        return;
    }
    if (type == LOG_RESOURCE) {
        char padded[2 * NAME_BYTES + 1];
        snprintf(padded, sizeof padded, "%.63s\t%*s", facts.resources[id].name, NAME_BYTES, "");
        padded[NAME_BYTES] = '\0';
        write_line(type, &facts.resources[id].log, padded);
    } else if (type == LOG_STAGE) {
        write_line(type, &facts.stages[id].log, "");
    } else if (type == LOG_HOLD) {
        write_line(type, &facts.holds[id], "");
    } else {
        write_line(type, &facts.steps[id], "");
    }
}

void fact_write_link(const struct log_link *link)
{
    write_line(LOG_LINK, link, "");
}

void fact_write_counted(enum log_type type, int id, int64_t count)
{
    if (count <= LAST_COUNT_WRITTEN && (count & (count - 1)) == 0) {
        fact_write(type, id);
    }
}

int fact_site(enum site_origin origin, const char *function, const char *file, int line)
{
    char text[LINE_BYTES / 2];
    snprintf(text, sizeof text, "%.240s\t%.240s", function, file);
    uint64_t hash = hash_mix(hash_text(text), (uint64_t)line);
    bool is_new = false;
    int id = fact_find(LOG_SITE, hash, &is_new);
    if (is_new) {
        facts.sites[id] = (struct site){{id, origin, line}, .hash = hash};
        snprintf(facts.sites[id].place, NAME_BYTES, "%.50s:%d", file, line);
        write_line(LOG_SITE, &facts.sites[id].log, text);
    }
    return id;
}

void resource_prove(int id)
{
    if ((facts.resources[id].log.flags & RESOURCE_UNPROVED) != 0) {
        facts.resources[id].log.flags &= ~RESOURCE_UNPROVED;
        fact_write(LOG_RESOURCE, id);
    }
}

void stage_add_flag(int stage, enum stage_flag flag)
{
    if ((facts.stages[stage].log.flags & flag) == 0) {
        facts.stages[stage].log.flags |= flag;
        fact_write(LOG_STAGE, stage);
    }
}

void facts_flush(void)
{
    for (int id = 1; id <= counts[LOG_STAGE]; id++) {
        fact_write(LOG_STAGE, id);
    }
    for (int id = 1; id <= counts[LOG_STEP]; id++) {
        fact_write(LOG_STEP, id);
    }
}

void facts_declare_frozen(void)
{
    facts_flush();
    int file = facts_open_beside(LOG_FROZEN_FILE);
    if (file >= 0) {
        close(file);
    }
}
