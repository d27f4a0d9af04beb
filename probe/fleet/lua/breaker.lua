-- A circuit breaker for each host. It is open while the host is in `open`. After that it is being
-- tested for as long as the count of failures stays at the threshold.
local breaker = {}
local key, settings = store.key, store.settings

-- In pauses: how long a host's failures are remembered when nothing more is heard of it.
local MEMORY = 30

-- Ends the pauses that are over. It comes before the other calls.
function breaker.tick()
    redis.call('ZREMRANGEBYSCORE', key('open'), '-inf', store.now_ms)
    redis.call('ZREMRANGEBYSCORE', key('asked'), '-inf', store.now_ms)
end

---@param host string
---@return number? # the end of the host's pause, or nil if it has none
function breaker.open_until(host)
    return tonumber(redis.call('ZSCORE', key('open'), host))
end

-- A pause that the host itself has asked for, which holds for every job.
---@param host string
---@param pause_ms integer
function breaker.obey(host, pause_ms)
    redis.call('ZADD', key('open'), 'GT', store.now_ms + pause_ms, host)
    redis.call('ZADD', key('asked'), 'GT', store.now_ms + pause_ms, host)
end

---@param host string
---@return number? # the end of such a pause, or nil
function breaker.asked_until(host)
    return tonumber(redis.call('ZSCORE', key('asked'), host))
end

---@param host string
---@return boolean
function breaker.is_being_tested(host)
    return (tonumber(redis.call('GET', key('failures', host))) or 0) >= settings.breaker_failures
end

---@param host string
---@param has_failed boolean
---@param total_ms number
function breaker.record(host, has_failed, total_ms)
    local failures = key('failures', host)
    local is_off = settings.breaker_put_offs == 0
    if is_off or (not has_failed and total_ms < settings.breaker_slow_ms) then
        redis.call('DEL', failures)
        return
    end
    if redis.call('INCR', failures) >= settings.breaker_failures then
        redis.call('ZADD', key('open'), 'NX', store.now_ms + settings.breaker_pause_ms, host)
    end
    redis.call('PEXPIRE', failures, MEMORY * settings.breaker_pause_ms)
end

return breaker
