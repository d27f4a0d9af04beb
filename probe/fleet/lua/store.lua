-- What every script starts from: the fleet's keys, its format and settings, and Redis's clock.
local FORMAT = '1'

---@type table<string, any>
local store = {
    FORMAT = FORMAT,
    GROUP = 'workers',
    request = cjson.decode(ARGV[1]),
}

---@param name string
---@param member string? for the keys of which each host or worker has one
---@return string
function store.key(name, member)
    return KEYS[1] .. name .. (member and ':' .. member or '')
end

---@param list string[] names and values in turn, as Redis gives a hash or an entry
---@return table<string, string>
function store.fields(list)
    local fields = {}
    for i = 1, #list, 2 do
        fields[list[i]] = list[i + 1]
    end
    return fields
end

---@return integer # greater than any before it, to keep a sorted set in order of arrival
function store.ticket()
    return redis.call('HINCRBY', store.key('meta'), 'ticket', 1)
end

---@return boolean
local function has_group()
    if redis.call('EXISTS', store.key('jobs')) == 1 then
        for _, group in ipairs(redis.call('XINFO', 'GROUPS', store.key('jobs'))) do
            if store.fields(group).name == store.GROUP then
                return true
            end
        end
    end
    return false
end

-- Makes the fleet if it is new.
function store.create()
    redis.call('HSETNX', store.key('meta'), 'format', FORMAT)
    redis.call('HSETNX', store.key('meta'), 'created_ms', store.now_ms)
    if not has_group() then
        redis.call('XGROUP', 'CREATE', store.key('jobs'), store.GROUP, '0', 'MKSTREAM')
    end
end

---@return table<string, integer> # `concurrency` and `per_host` only if they have been set
function store.read_settings()
    local settings = {
        breaker_failures = 5,
        breaker_slow_ms = 3000,
        breaker_pause_ms = 10000,
        breaker_put_offs = 3,
    }
    for name, text in pairs(store.fields(redis.call('HGETALL', store.key('settings')))) do
        local least = name == 'breaker_put_offs' and 0 or 1
        if name:find('^[a-z_]+$') and text:find('^%d+$') and #text < 10 then
            settings[name] = math.max(tonumber(text) or least, least)
        end
    end
    return settings
end

local format = redis.call('HGET', store.key('meta'), 'format')
if format and format ~= FORMAT then
    error(redis.error_reply('FORMAT the fleet is stored in a newer format'))
end

-- Redis does not undo a script that fails, so a key of the wrong type must fail it here.
for _, stream in ipairs({'jobs', 'results', 'dead'}) do
    redis.call('XLEN', store.key(stream))
end

local time = redis.call('TIME')
store.now_ms = time[1] * 1000 + math.floor(time[2] / 1000)
store.exists = format ~= false
store.settings = store.read_settings()
return store
