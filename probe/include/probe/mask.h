/* URLs without their secrets, and of a bounded length, for what is stored or shown unasked. */
#pragma once

#include "probe/result.h"

/* A copy with *** for each value that has a secret's name or looks like a token. The text need not
 * be a valid URL. */
char *probe_mask(const char *text);

/* The same for a URL that a site chose, where every value but a short one is taken for a secret. */
char *probe_mask_redirect(const char *text);

/* What stands for a URL in a history: itself if it needs no mask, and otherwise its masked form,
 * "#" and a digest of the whole. A key is its own key. Histories hold these, so the key of a URL
 * must never change. */
char *probe_url_key(const char *text);

/* Masks `final_url`, if a redirect led there. */
void probe_result_mask(ProbeResult *result);
