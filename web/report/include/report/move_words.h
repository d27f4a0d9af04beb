/* A move of the model in a few words. */
#pragma once

#include "model/model.h"

/* "waits for" and "fetch". Both outlive any model of the scenario. */
struct phrase {
    const char *verb;
    const char *object; /* or NULL */
};

char *phrase_text(struct phrase phrase);

struct move_words {
    struct phrase order;  /* for a button: "wait for fetch" */
    struct phrase report; /* to follow the task's name: "waits for fetch" */
};

/* Ask before the move is applied. It must be allowed. */
struct move_words move_words(const Model *model, struct move move);
