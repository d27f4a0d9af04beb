/* The state of a fleet, as a JSON document. */
#include "fleet/status.h"

#include "base/error.h"
#include "base/json_text.h"
#include "call.h"

/* Lua cannot tell an empty array from an empty object. */
static json_t *as_array(json_t *status, const char *name)
{
    if (!json_is_array(json_object_get(status, name))) {
        json_object_set_new(status, name, json_array());
    }
    return json_object_get(status, name);
}

json_t *fleet_status_fetch(FleetLink *link, GError **error)
{
    json_auto_t *reply = link_script(link, SCRIPT_STATUS, NULL, error);
    if (reply == NULL) {
        return NULL;
    }
    if (!json_is_true(json_object_get(reply, "exists"))) {
        error_set(error, "this Redis has no fleet called '%s'; check --name, or submit some URLs",
                  fleet_link_name(link));
        return NULL;
    }
    json_object_del(reply, "exists");
    as_array(reply, "open_hosts");

    size_t index = 0;
    json_t *worker = NULL;
    json_t *workers = as_array(reply, "workers");
    json_array_foreach (workers, index, worker) {
        json_object_update_new(worker, json_loads(json_get_text(worker, "report"), 0, NULL));
        json_object_del(worker, "report");
    }
    json_t *status = json_pack("{ss}", "name", fleet_link_name(link));
    json_object_update(status, reply);
    return status;
}
