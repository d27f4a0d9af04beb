/* Folders to write in. */
#pragma once

/* A new, empty folder. It and the string last until the test program exits. */
const char *scratch_folder(void);

/* A cmocka set-up whose state is such a folder. */
int scratch_set_up(void **state);
