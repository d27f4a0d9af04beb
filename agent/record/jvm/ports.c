/* What the recorded processes tell each other about their ports, so that a call from one to another
 * can be followed. It is a sparse file beside the logs, with a row for each port. */
#include "jvm/jvm.h"

#include <pthread.h>
#include <unistd.h>

static pthread_once_t once = PTHREAD_ONCE_INIT;
static int table = -1;

static void open_table(void)
{
    table = facts_open_beside(LOG_PORTS_FILE);
}

static off_t offset_of(int port, enum port_fact fact)
{
    return (off_t)sizeof(int64_t) * (port * PORT_FACTS + (int)fact);
}

int64_t port_get(int port, enum port_fact fact)
{
    pthread_once(&once, open_table);
    int64_t value = 0;
    return pread(table, &value, sizeof value, offset_of(port, fact)) == sizeof value ? value : 0;
}

void port_set(int port, enum port_fact fact, int64_t value)
{
    if (port_get(port, fact) != value &&
        pwrite(table, &value, sizeof value, offset_of(port, fact)) != sizeof value) {
        facts_lock();
        fact_gap("Calls between processes could not be noted; is the temporary folder full?");
        facts_unlock();
    }
}

static void write_link(struct log_link link)
{
    bool is_new = false;
    link.id = fact_find(LOG_LINK, (uint64_t)link.key, &is_new);
    if (is_new) {
        fact_write_link(&link);
    }
}

int64_t answer_export(struct answer answer)
{
    int64_t key = (int64_t)(HASH_OF((int64_t)facts_process(), answer.stage, answer.upto) >> 1);
    write_link((struct log_link){.key = key, .stage = answer.stage, .upto = answer.upto});
    return key;
}

struct answer answer_import(int64_t key)
{
    bool is_new = false;
    int stage = fact_find(LOG_STAGE, (uint64_t)key, &is_new);
    if (is_new) {
        facts.stages[stage].log.id = stage;
        write_link((struct log_link){.key = key, .stage = stage, .is_stand_in = true});
    }
    return (struct answer){stage, 0, next_serial()};
}
