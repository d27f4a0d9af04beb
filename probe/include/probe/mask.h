/* URLs without their secrets, for what is shown or stored. */
#pragma once

#include "probe/result.h"

/* A URL as a result shows it: with *** for each value that has a secret's name, and then "#" and
 * the digest of probe_url_key, so that no two URLs look alike. One with no such value stays as it
 * is, and so does one that is masked already. */
char *probe_mask_listed(const char *text);

/* A sentence with *** for those values and for passwords, in each URL that it quotes. */
char *probe_mask_message(const char *text);

/* A copy with *** for those values and for what looks like a token, cut if it is long. The text
 * need not be a valid URL. */
char *probe_mask(const char *text);

/* The same for a URL that a site chose, where every value but a short one is taken for a secret. */
char *probe_mask_redirect(const char *text);

/* What stands for a URL in a history: itself if it needs no mask, and otherwise its masked form,
 * "#" and a digest of the whole. A key is its own key. Histories hold these, so the digest of a
 * URL must never change. */
char *probe_url_key(const char *text);

/* Masks `final_url`, if a redirect led there. */
void probe_result_mask(ProbeResult *result);
