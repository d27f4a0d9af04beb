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

lg_result throw_out(void *arg)
{
    throw arg;
}

lg_result catch_from_nested_task(void *arg)
{
    lg_task nested{};
    nested.run = throw_out;
    nested.site = LG_SITE("nested");
    try {
        return lg_error(lg_task_call(&nested, nullptr));
    } catch (...) {
        return lg_value(arg);
    }
}
