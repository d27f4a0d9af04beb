/* An event log comes from another process, so any bytes must be safe to make a scenario of. */
#include "record/record.h"
#include "support/scratch.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *folder;
    folder = folder != NULL ? folder : scratch_folder();
    g_autofree char *path = g_build_filename(folder, "fuzz.events", NULL);
    if (!g_file_set_contents_full(path, size > 0 ? (const char *)data : "", (gssize)size,
                                  G_FILE_SET_CONTENTS_NONE, 0600, NULL)) {
        abort();
    }
    g_autoptr(GError) error = NULL;
    g_autoptr(Design) design = design_from_logs(folder, NULL, &error);
    if ((design == NULL) != (error != NULL)) {
        abort();
    }
    return 0;
}
