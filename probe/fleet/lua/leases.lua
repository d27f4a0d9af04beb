-- Each worker's lease, which covers all the jobs and slots that it holds.
local leases = {}
local key = store.key

---@param worker string
---@param lease_ms integer
function leases.renew(worker, lease_ms)
    redis.call('ZADD', key('workers'), store.now_ms + lease_ms, worker)
    redis.call('HSET', key('worker', worker), 'seen_ms', store.now_ms)
end

-- From here on, nothing that is sent under this name has any effect.
---@param worker string
function leases.dismiss(worker)
    redis.call('XGROUP', 'DELCONSUMER', key('jobs'), store.GROUP, worker)
    redis.call('ZREM', key('workers'), worker)
    redis.call('DEL', key('worker', worker))
end

-- Its jobs go to others now. Its slots stay taken for as long as a request that it began at the
-- end of its lease could last, since it may be alive and only cut off.
---@param worker string
local function expire(worker)
    for _, id in ipairs(redis.call('HKEYS', key('held', worker))) do
        jobs.rescue(id)
    end
    local timeout_ms = redis.call('HGET', key('worker', worker), 'timeout_ms') or 0
    local end_ms = redis.call('ZSCORE', key('workers'), worker)
    redis.call('ZADD', key('expired'), end_ms + timeout_ms, worker)
    leases.dismiss(worker)
end

-- When no worker has been heard for a while, it is Redis that was away. The others then get time
-- to come back before they are taken for dead.
---@param lease_ms integer
---@return boolean
local function is_settled(lease_ms)
    local meta = store.fields(redis.call('HGETALL', key('meta')))
    local settled_ms = tonumber(meta.settled_ms) or 0
    if store.now_ms - (tonumber(meta.heard_ms) or 0) > lease_ms / 2 then
        settled_ms = store.now_ms + lease_ms
    end
    redis.call('HSET', key('meta'), 'heard_ms', store.now_ms, 'settled_ms', settled_ms)
    return store.now_ms >= settled_ms
end

---@param name string
---@return string[]
local function overdue(name)
    return redis.call('ZRANGE', key(name), '-inf', store.now_ms, 'BYSCORE')
end

---@param lease_ms integer the caller's own
function leases.expire_others(lease_ms)
    for _, worker in ipairs(is_settled(lease_ms) and overdue('workers') or {}) do
        expire(worker)
    end
    for _, worker in ipairs(overdue('expired')) do
        for _, id in ipairs(redis.call('HKEYS', key('held', worker))) do
            slots.release(worker, id)
        end
        redis.call('ZREM', key('expired'), worker)
    end
end

return leases
