-- Chooses the jobs that a worker takes. One whose host is full waits here, in Redis, so that it
-- takes no worker's room and holds up no job behind it.
local intake = {}
local key = store.key

-- Jobs looked at in one call, which keeps it to milliseconds.
local STEPS = 500
-- Of URLs in one reply, which Redis keeps until the next call.
local BYTES = 256 * 1024

---@class Choice
---@field worker string
---@field room integer
---@field per_host integer
---@field bytes integer
---@field steps integer
---@field taken table[]

---@param choice Choice
---@return boolean
local function goes_on(choice)
    choice.steps = choice.steps - 1
    return choice.room > 0 and choice.steps > 0
end

---@param choice Choice
---@param job table
local function give(choice, job)
    if not job.is_new then
        jobs.assign(job.id, choice.worker)
    end
    slots.take(choice.worker, job.id, job.host)
    choice.bytes = choice.bytes + #job.url
    choice.room = choice.bytes < BYTES and choice.room - 1 or 0
    table.insert(choice.taken, job)
end

---@param choice Choice
---@param job table
---@return boolean # false if the job must wait for a slot
local function offer(choice, job)
    if (not job.is_new and guards.pass_on(job.id)) or jobs.put_off(job.id, job.host) then
        return true
    end
    local is_test = breaker.is_being_tested(job.host) and jobs.obeys_breaker(job.id)
    if slots.count(job.host) >= (is_test and 1 or choice.per_host) then
        return false
    end
    give(choice, job)
    return true
end

---@param choice Choice
---@param job table?
local function offer_or_queue(choice, job)
    local has_room = choice.room > 0
    if job and not (has_room and offer(choice, job)) then
        jobs.assign(job.id)
        redis.call('RPUSH', key('waiting', job.host), job.id)
        if not has_room then
            slots.wake(job.host)
        end
    end
end

---@param queue string
---@return string?
local function pop_due(queue)
    local id = redis.call('ZRANGE', key(queue), '-inf', store.now_ms, 'BYSCORE', 'LIMIT', 0, 1)[1]
    if id then
        redis.call('ZREM', key(queue), id)
    end
    return id
end

-- A worker has one suspect at a time. It comes without a slot, and asks for one like a redirect.
---@param choice Choice
local function take_suspect(choice)
    local record = key('worker', choice.worker)
    local last = redis.call('HGET', record, 'suspect')
    if not (last and slots.host_of(choice.worker, last)) and goes_on(choice) then
        local id = pop_due('suspects')
        local job = id and jobs.read(id)
        if job then
            job.host = ''
            redis.call('HSET', record, 'suspect', id)
            give(choice, job)
        end
    end
end

---@param choice Choice
local function take_retries(choice)
    while goes_on(choice) do
        local id = guards.pop() or pop_due('retry')
        if not id then
            return
        end
        offer_or_queue(choice, jobs.read(id))
    end
end

-- The hosts take turns. One that is full leaves `ready` until a slot of its own is released.
---@param choice Choice
local function take_waiting(choice)
    while goes_on(choice) do
        local host = redis.call('ZPOPMIN', key('ready'))[1]
        if not host then
            return
        end
        local id = redis.call('LINDEX', key('waiting', host), 0)
        local job = id and jobs.read(id)
        if not job or offer(choice, job) then
            redis.call('LPOP', key('waiting', host))
            slots.wake(host)
        end
    end
end

-- It reads what there is room for, and ever more at a time while the jobs are for full hosts.
---@param choice Choice
local function take_new(choice)
    local count = 0
    while goes_on(choice) do
        count = math.min(math.max(choice.room, 2 * count), choice.steps)
        local read = redis.call('XREADGROUP', 'GROUP', store.GROUP, choice.worker, 'COUNT', count,
                                'STREAMS', key('jobs'), '>')
        if not read then
            return
        end
        for _, entry in ipairs(read[1][2]) do
            choice.steps = choice.steps - 1
            offer_or_queue(choice, jobs.read(entry[1], entry))
        end
    end
end

---@param worker string
---@param room integer
---@param per_host integer
---@return table[] # the jobs, which the worker now holds
---@return boolean # whether another call might find more at once
function intake.take(worker, room, per_host)
    local choice = {
        worker = worker, room = room, per_host = per_host, bytes = 0, steps = STEPS, taken = {},
    }
    take_suspect(choice)
    take_retries(choice)
    take_waiting(choice)
    take_new(choice)
    return choice.taken, choice.bytes >= BYTES or (choice.room > 0 and choice.steps <= 0)
end

return intake
