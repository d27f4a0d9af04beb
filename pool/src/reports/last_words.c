/* What is said as a task brings the process down. */
#include "last_words.h"

#include "describe.h"
#include "text.h"

#include <unistd.h>

/* Three names, two numbers and a phrase always fit. */
#define LAST_WORDS_BYTES 512

void last_words_say(const struct actor *actor, const char *phrase)
{
    lg_task_info task;
    describe_frame(actor->frame, &task);
    char line[LAST_WORDS_BYTES];
    struct text text = text_over(line, sizeof line);
    text_add(&text, "lifeguard: %s", task_name(&task).text);
    if (task.line > 0) {
        text_add(&text, " (%s:%d)", task.file, task.line);
    }
    if (actor->pool != NULL) {
        text_add(&text, " in pool %s", actor->pool->name);
    }
    text_add(&text, " %s", phrase);
    line[text.length] = '\n';
    __attribute__((unused)) ssize_t written = write(STDERR_FILENO, line, text.length + 1);
}

void last_words_explain_fault(const void *address)
{
    const struct actor *actor = actor_current();
    if ((uintptr_t)address < actor->guard_start || (uintptr_t)address >= actor->stack_end) {
        return;
    }
    size_t depth = 0;
    for (const struct frame *frame = actor->frame; frame != NULL; frame = frame->caller) {
        depth++;
    }
    char phrase[LAST_WORDS_BYTES / 4];
    struct text text = text_over(phrase, sizeof phrase);
    text_add(&text, "overflowed its stack");
    if (depth > 1) {
        text_add(&text, ", on which %zu tasks are nested", depth);
    }
    text_add(&text, "; raise the pool's stack_bytes");
    last_words_say(actor, phrase);
}
