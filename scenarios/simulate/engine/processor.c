/* Processor sharing. */
#include "processor.h"

#include "format/draw.h"

#include <math.h>

static double pace(const struct processor *processor)
{
    return MIN(1, processor->cores / processor->marks.count);
}

static void catch_up(struct processor *processor, int64_t now_ns)
{
    if (processor->marks.count == 0) {
        processor->progress_ns = 0; /* keeps it small, and so precise */
    } else {
        double gained_ns = (double)(now_ns - processor->updated_ns) * pace(processor);
        processor->progress_ns += gained_ns;
        processor->used_ns += gained_ns * processor->marks.count;
    }
    processor->updated_ns = now_ns;
}

void processor_start(struct processor *processor, int64_t now_ns, int32_t task, int64_t work_ns)
{
    catch_up(processor, now_ns);
    timers_add(&processor->marks, task, (int64_t)processor->progress_ns + work_ns);
}

int64_t processor_next_ns(const struct processor *processor)
{
    if (processor->marks.count == 0) {
        return INT64_MAX;
    }
    double left_ns = (double)timers_next_ns(&processor->marks) - processor->progress_ns;
    /* A step that is cut short here still ends past the time at which a simulation fails. */
    double longest_ns = 4.0 * (double)DRAW_LONGEST_NS;
    return processor->updated_ns + llround(CLAMP(left_ns / pace(processor), 0, longest_ns));
}

int32_t processor_finish(struct processor *processor, int64_t now_ns)
{
    catch_up(processor, now_ns);
    return timers_pop(&processor->marks);
}
