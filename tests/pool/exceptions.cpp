// Tasks in C++.
#include "exceptions.h"

lg_result rethrow_after_waiting(void *future)
{
    try {
        try {
            throw future;
        } catch (void *thrown) {
            if (lg_future_wait(static_cast<lg_future *>(thrown), LG_FOREVER) != LG_OK) {
                return lg_error(1);
            }
            throw;
        }
    } catch (void *caught) {
        return lg_value(caught);
    }
}
