/* What the files that turn a YAML tree into a scenario share. */
#pragma once

#include "format/scenario.h"

struct reader {
    Scenario *scenario;
    /* The sections, in the order of the scenario's arrays. The first two may be NULL. */
    const YamlNode *pools;
    const YamlNode *permits;
    const YamlNode *stages;
    GError **error;
};

/* The words of the file, in the order of the enum, ending with NULL. */
extern const char *const expected_verdict_names[];

/* Each of these leaves its result alone if `node` is NULL. */

/* The index in `section` of the name that `node` holds. `noun` says what the section defines. */
bool read_reference(const struct reader *reader, const YamlNode *node, const YamlNode *section,
                    const char *noun, int *index);
bool read_text(const struct reader *reader, const YamlNode *node, const char **text);
bool read_span(const struct reader *reader, const YamlNode *node, struct span *span);
bool read_chance(const struct reader *reader, const YamlNode *node, double *chance);
bool read_rate(const struct reader *reader, const YamlNode *node, double *rate_per_s);
bool read_cores(const struct reader *reader, const YamlNode *node, double *cores);

/* That a list or mapping has at most `limit` entries. */
bool check_length(const struct reader *reader, const YamlNode *node, guint limit);

/* For a key that means nothing unless a pool has replicas. */
bool check_has_replicas(const struct reader *reader, const YamlNode *node);

/* What to say of a name that `section` lacks, to be freed. `skip` is left out of the choice. */
char *section_hint(const YamlNode *section, const char *name, const YamlNode *skip);

bool read_step(const struct reader *reader, const YamlNode *node, struct step *step);
bool read_load(const struct reader *reader, const YamlNode *node, struct load *load);

/* The checks that need the whole scenario. */
bool validate(const struct reader *reader);

/* The last part of reading: adds the copies for each replica. `loads` is the list of loads. */
bool replicate(const struct reader *reader, const YamlNode *loads);
