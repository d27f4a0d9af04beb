-- All that a worker says to Redis, in one atomic call: it renews its lease, hands in the jobs that
-- have ended, asks for slots at the hosts that redirects lead to, and takes new jobs.
local key, request = store.key, store.request
local worker = request.worker
local record = key('worker', worker)
local per_host = store.settings.per_host or request.per_host
local concurrency = math.min(store.settings.concurrency or request.concurrency, request.capacity)

---@param ended table with a result, or unreadable, or else handed back
---@param reply table
local function hand_in(ended, reply)
    local host = slots.host_of(worker, ended.id)
    if not host then
        return
    end
    slots.release(worker, ended.id)
    if ended.is_blocked and guards.appeal(ended.id) then
        reply.appeals = reply.appeals + 1
    elseif ended.result then
        jobs.finish(ended.id, worker, ended.result)
    elseif ended.is_unreadable then
        jobs.bury(ended.id, 'unreadable')
    else
        jobs.hand_back(ended.id)
    end
    if ended.has_failed ~= nil then
        breaker.record(host, ended.has_failed, ended.total_ms)
        if ended.pause_s > 0 then
            breaker.obey(host, ended.pause_s * 1000)
        end
    end
end

-- The worker's jobs that this call has left waiting for a slot.
local waiting = 0

-- The job gives up its slot before it joins another line, so no two can wait for each other.
---@param id string
---@param host string
---@return 'placed'|'waiting'|'gone'
local function move(id, host)
    local last_host = slots.host_of(worker, id)
    if not last_host then
        return 'gone'
    end
    if last_host ~= host then
        breaker.record(last_host, false, 0)
    end
    if last_host ~= host or breaker.asked_until(host) then
        slots.release(worker, id)
        if jobs.put_off(id, host) then
            return 'gone'
        end
        slots.take(worker, id, host)
    end
    if slots.rank(worker, id, host) < per_host then
        return 'placed'
    elseif waiting >= concurrency / 2 and detours.may_take(id) then
        slots.release(worker, id)
        detours.add(id, host)
        return 'gone'
    end
    waiting = waiting + 1
    return 'waiting'
end

---@return table
local function serve()
    local reply = {concurrency = concurrency, moves = {}, appeals = 0}
    breaker.tick()
    guards.tick()
    for _, ended in ipairs(request.ended) do
        hand_in(ended, reply)
    end
    for id, host in pairs(request.moves) do
        reply.moves[id] = move(id, host)
    end
    detours.tick(per_host)
    leases.expire_others(request.lease_ms)
    local room = request.state == 'working' and concurrency - request.busy or 0
    reply.jobs, reply.has_more = intake.take(worker, room, per_host)
    reply.backlog = redis.call('XLEN', key('jobs'))
    redis.call('HSET', record, 'state', request.state, 'concurrency', concurrency,
               'per_host', per_host, 'timeout_ms', request.timeout_ms, 'report', request.report)
    return reply
end

-- A worker numbers its calls, and repeats each until it has the reply. A repeat gets the stored
-- reply. Any other number means that the worker was dismissed, or that Redis has lost writes.
local last = redis.call('HMGET', record, 'call', 'reply')
local last_call = tonumber(last[1]) or 0
if request.call == last_call and last[2] then
    leases.renew(worker, request.lease_ms)
    return last[2]
elseif request.call ~= last_call + 1 then
    return cjson.encode({is_dismissed = true})
end

store.create()
leases.renew(worker, request.lease_ms)
-- Should the script fail midway, its repeat finds no reply and the worker starts afresh.
redis.call('HSET', record, 'call', request.call)
redis.call('HDEL', record, 'reply')
local reply = cjson.encode(serve())
redis.call('HSET', record, 'reply', reply)
if request.state == 'leaving' and redis.call('EXISTS', key('held', worker)) == 0 then
    leases.dismiss(worker)
end
return reply
