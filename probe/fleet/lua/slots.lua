-- The per-host limit. Each host has a line of slots in order of arrival, and a job may send a
-- request only from one of the first `limit`. A slot moves forward and never back.
local slots = {}
local key = store.key

---@param host string
---@return integer
function slots.count(host)
    return redis.call('ZCARD', key('places', host))
end

-- Has the next worker with room look at the host's waiting jobs, if it has any.
---@param host string
function slots.wake(host)
    if redis.call('EXISTS', key('waiting', host)) == 1 then
        redis.call('ZADD', key('ready'), 'NX', store.ticket(), host)
    end
end

---@param worker string
---@param id string
---@return string|false # '' if the worker holds the job without a slot, false if not at all
function slots.host_of(worker, id)
    return redis.call('HGET', key('held', worker), id)
end

---@param worker string
---@param id string
---@param host string '' to hold the job without a slot
function slots.take(worker, id, host)
    redis.call('HSET', key('held', worker), id, host)
    if host ~= '' then
        redis.call('ZADD', key('places', host), store.ticket(), worker .. ' ' .. id)
    end
end

---@param worker string
---@param id string
---@param host string
---@return integer # how many are ahead of it
function slots.rank(worker, id, host)
    return redis.call('ZRANK', key('places', host), worker .. ' ' .. id)
end

---@param worker string
---@param id string
function slots.release(worker, id)
    local host = slots.host_of(worker, id)
    redis.call('HDEL', key('held', worker), id)
    if host and redis.call('ZREM', key('places', host), worker .. ' ' .. id) == 1 then
        slots.wake(host)
    end
end

return slots
