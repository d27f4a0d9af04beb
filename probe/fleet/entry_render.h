/* Results and dead letters as a table, JSON Lines or CSV. */
#pragma once

#include "entry.h"
#include "probe/render.h"

void entry_render_header(const struct probe_style *style, bool is_dead, GString *out);

/* `result` is what `entry` holds. */
void entry_render_result(const struct probe_style *style, const redisReply *entry,
                         const ProbeResult *result, GString *out);

void entry_render_dead(const struct probe_style *style, const redisReply *entry, GString *out);
