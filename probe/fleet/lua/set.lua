-- Changes some settings together. Null takes one back to its default.
store.create()
for name, value in pairs(store.request) do
    if value == cjson.null then
        redis.call('HDEL', store.key('settings'), name)
    else
        redis.call('HSET', store.key('settings'), name, value)
    end
end

-- A host that was full may have room now.
for _, worker in ipairs(redis.call('ZRANGE', store.key('workers'), 0, -1)) do
    for _, host in ipairs(redis.call('HVALS', store.key('held', worker))) do
        slots.wake(host)
    end
end
return cjson.encode(store.read_settings())
