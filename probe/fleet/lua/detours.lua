-- A job that is redirected to a busy host waits for its slot inside its worker. Once such jobs fill
-- half of the worker, further ones are set aside here, so that other hosts still get their turn.
-- They start again from their first URL, a few at a time. A job is set aside only once.
local detours = {}
local key = store.key

local HOSTS_A_CALL = 16

---@param id string
---@return boolean
function detours.may_take(id)
    return redis.call('SISMEMBER', key('detoured'), id) == 0
end

---@param id string a job that has no slot
---@param host string where it was redirected
function detours.add(id, host)
    jobs.assign(id)
    redis.call('SADD', key('detoured'), id)
    redis.call('RPUSH', key('detour', host), id)
    redis.call('SADD', key('detours'), host)
end

---@param host string
---@param limit integer how many may be on their way to it at once
local function restart(host, limit)
    local coming = key('coming', host)
    for _, id in ipairs(redis.call('SMEMBERS', coming)) do
        if detours.may_take(id) then -- it has ended
            redis.call('SREM', coming, id)
        end
    end
    local room = limit - redis.call('SCARD', coming)
    for _, id in ipairs(room > 0 and redis.call('LPOP', key('detour', host), room) or {}) do
        redis.call('SADD', coming, id)
        jobs.hand_back(id)
    end
    -- Those on their way still count when none waits here, or a trickle would pass the limit.
    if redis.call('EXISTS', key('detour', host), coming) == 0 then
        redis.call('SREM', key('detours'), host)
    end
end

---@param per_host integer
function detours.tick(per_host)
    for _, host in ipairs(redis.call('SRANDMEMBER', key('detours'), HOSTS_A_CALL)) do
        restart(host, per_host + 1)
    end
end

return detours
