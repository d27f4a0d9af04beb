-- The state of the fleet at one instant.
local key = store.key
local HOSTS_SHOWN = 20

---@param name string
---@return table
local function describe(name)
    local record = store.fields(redis.call('HGETALL', key('worker', name)))
    local is_overdue = tonumber(redis.call('ZSCORE', key('workers'), name)) <= store.now_ms
    return {
        name = name,
        state = is_overdue and 'silent' or record.state,
        jobs = redis.call('HLEN', key('held', name)),
        concurrency = tonumber(record.concurrency),
        per_host = tonumber(record.per_host),
        seen_ms_ago = store.now_ms - (tonumber(record.seen_ms) or 0),
        report = record.report,
    }
end

---@param stream string
---@return integer # the entries that it has ever had
local function ever_added(stream)
    if redis.call('EXISTS', key(stream)) == 0 then
        return 0
    end
    return store.fields(redis.call('XINFO', 'STREAM', key(stream)))['entries-added']
end

local later = '(' .. store.now_ms
local status = {
    exists = store.exists,
    backlog = redis.call('XLEN', key('jobs')),
    created_ms = tonumber(redis.call('HGET', key('meta'), 'created_ms')) or 0,
    submitted = ever_added('jobs'),
    ended = ever_added('results') + ever_added('dead'),
    submitting = redis.call('ZCOUNT', key('submitting'), later, '+inf'),
    working = 0,
    put_off = redis.call('ZCOUNT', key('retry'), later, '+inf') +
        redis.call('ZCOUNT', key('suspects'), later, '+inf'),
    results = redis.call('XLEN', key('results')),
    dead = redis.call('XLEN', key('dead')),
    open_breakers = redis.call('ZCOUNT', key('open'), later, '+inf'),
    open_hosts = redis.call('ZRANGE', key('open'), later, '+inf', 'BYSCORE', 'LIMIT', 0,
                            HOSTS_SHOWN),
    settings = store.settings,
    workers = {},
}
local names = redis.call('ZRANGE', key('workers'), 0, -1)
table.sort(names)
for i, name in ipairs(names) do
    status.workers[i] = describe(name)
    status.working = status.working + status.workers[i].jobs
end
status.waiting = math.max(status.backlog - status.working - status.put_off, 0)
return cjson.encode(status)
