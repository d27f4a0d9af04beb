-- What can become of a job. Its entry stays in `jobs`, under one ID, until it ends.
local jobs = {}
local key = store.key

-- The consumer that has the jobs which were read and which no worker holds.
local NOBODY = 'nobody'
-- A job that was held by this many workers as they died is a suspect, and is kept apart from the
-- other suspects. That clears the jobs which only happened to be beside the one that kills.
local SUSPECT_DEATHS = 2
local MAX_DEATHS = 4

---@param id string
---@return table? # the ID and the list of fields, or nil if someone has deleted the entry
local function find(id)
    return redis.call('XRANGE', key('jobs'), id, id)[1]
end

---@param id string
---@return boolean # whether it had not ended already
local function remove(id)
    local was_pending = redis.call('XACK', key('jobs'), store.GROUP, id) == 1
    redis.call('XDEL', key('jobs'), id)
    redis.call('HDEL', key('deaths'), id)
    redis.call('HDEL', key('put-offs'), id)
    redis.call('HDEL', key('refusals'), id)
    redis.call('SREM', key('detoured'), id)
    return was_pending
end

---@param id string
---@param consumer string? nobody by default
function jobs.assign(id, consumer)
    redis.call('XCLAIM', key('jobs'), store.GROUP, consumer or NOBODY, 0, id, 'JUSTID')
end

---@param id string
---@param worker string
---@param result string[] names and values in turn
function jobs.finish(id, worker, result)
    if remove(id) then
        redis.call('XADD', key('results'), '*', 'v', store.FORMAT, 'job', id, 'worker', worker,
                   unpack(result))
    end
end

-- Moves the job to the dead letters, with every field that it had.
---@param id string
---@param reason string
function jobs.bury(id, reason)
    local entry = find(id)
    if remove(id) and entry then
        redis.call('XADD', key('dead'), '*', 'v', store.FORMAT, 'job', id, 'reason', reason,
                   'url', store.fields(entry[2]).url or '', 'entry', cjson.encode(entry[2]))
    end
end

---@param text string?
---@return boolean
local function is_plain(text)
    return text ~= nil and text:find('^[!-~]+$') ~= nil
end

-- Any program may add entries, so one that cannot be read is buried and never reaches a worker.
---@param id string
---@param new_entry table? the entry, if the caller has just read it from the group
---@return {id: string, url: string, host: string, is_new: boolean}?
function jobs.read(id, new_entry)
    local entry = new_entry or find(id)
    local fields = store.fields(entry and entry[2] or {})
    if fields.v ~= store.FORMAT then
        jobs.bury(id, 'unknown format')
    elseif not is_plain(fields.url) or not is_plain(fields.host) then
        jobs.bury(id, 'unreadable')
    else
        return {id = id, url = fields.url, host = fields.host, is_new = new_entry ~= nil}
    end
    return nil
end

---@param id string
---@return boolean
function jobs.is_suspect(id)
    return (tonumber(redis.call('HGET', key('deaths'), id)) or 0) >= SUSPECT_DEATHS
end

---@param id string
---@param due_ms number? now by default
function jobs.hand_back(id, due_ms)
    jobs.assign(id)
    redis.call('ZADD', key(jobs.is_suspect(id) and 'suspects' or 'retry'), due_ms or store.now_ms,
               id)
end

-- For a job whose worker has died.
---@param id string
function jobs.rescue(id)
    if redis.call('HINCRBY', key('deaths'), id, 1) >= MAX_DEATHS then
        jobs.bury(id, MAX_DEATHS .. ' workers died with it')
    else
        jobs.hand_back(id)
    end
end

---@param id string
---@return boolean # false once it has been put off so often that it goes whatever the breaker says
function jobs.obeys_breaker(id)
    local put_offs = tonumber(redis.call('HGET', key('put-offs'), id)) or 0
    return put_offs < store.settings.breaker_put_offs
end

-- Puts the job off if the host's breaker says so.
---@param id string
---@param host string
---@return boolean # whether it did
function jobs.put_off(id, host)
    local until_ms = breaker.open_until(host)
    local asked_ms = until_ms and breaker.asked_until(host)
    if asked_ms then
        jobs.hand_back(id, asked_ms)
        return true
    elseif not until_ms or not jobs.obeys_breaker(id) then
        return false
    end
    redis.call('HINCRBY', key('put-offs'), id, 1)
    jobs.hand_back(id, until_ms)
    return true
end

return jobs
