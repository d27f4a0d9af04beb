-- Workers may differ in what they are allowed to reach. A job that one worker's guard blocks is
-- passed to each other guard in the fleet, and ends as blocked only when all have refused it.
local guards = {}
local key, request = store.key, store.request

-- A new worker ends no job as blocked for this long, since its peers may be starting too.
local NEWCOMER_MS = 2000
local RECLAIMS = 500

---@type table<string, boolean>?
local present

---@return table<string, boolean> # the guards that workers have now
local function in_use()
    if not present then
        present = {}
        for _, worker in ipairs(redis.call('ZRANGE', key('workers'), 0, -1)) do
            local guard = redis.call('HGET', key('worker', worker), 'guard')
            if guard then
                present[guard] = true
            end
        end
    end
    return present
end

-- Notes the caller's guard, and frees the jobs that wait for one which has left. It comes first.
function guards.tick()
    local record = key('worker', request.worker)
    if redis.call('HSETNX', record, 'guard', request.guard) == 1 then
        redis.call('HSET', record, 'joined_ms', store.now_ms)
    end
    for _, guard in ipairs(redis.call('SMEMBERS', key('passed'))) do
        if not in_use()[guard] then
            for _, id in ipairs(redis.call('LPOP', key('passed', guard), RECLAIMS) or {}) do
                jobs.hand_back(id)
            end
        end
        if redis.call('EXISTS', key('passed', guard)) == 0 then
            redis.call('SREM', key('passed'), guard)
        end
    end
end

-- Passes the job on, if the caller's guard has refused it and another has not.
---@param id string
---@return boolean # whether it did
function guards.pass_on(id)
    local refusals = redis.call('HGET', key('refusals'), id) or ''
    for guard in pairs(refusals:find(request.guard, 1, true) and in_use() or {}) do
        if not refusals:find(guard, 1, true) then
            jobs.assign(id)
            redis.call('RPUSH', key('passed', guard), id)
            redis.call('SADD', key('passed'), guard)
            return true
        end
    end
    return false
end

-- For a job that the caller's guard has blocked.
---@param id string
---@return boolean # whether it gets another chance
function guards.appeal(id)
    local refusals = redis.call('HGET', key('refusals'), id) or ''
    redis.call('HSET', key('refusals'), id, refusals .. ' ' .. request.guard)
    if guards.pass_on(id) then
        return true
    end
    local settled_ms = redis.call('HGET', key('worker', request.worker), 'joined_ms') + NEWCOMER_MS
    if store.now_ms < settled_ms then
        jobs.hand_back(id, settled_ms)
    end
    return store.now_ms < settled_ms
end

---@return string|false # a job that was passed to the caller's guard
function guards.pop()
    return redis.call('LPOP', key('passed', request.guard))
end

return guards
