/* Findings for people and for programs. */
#pragma once

#include "base/terminal.h"
#include "diagnose/diagnosis.h"

#include <jansson.h>

void dump_findings_render(const DumpFindings *findings, const struct palette *palette,
                          GString *out);

json_t *dump_findings_json(const DumpFindings *findings);
