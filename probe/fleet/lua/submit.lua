-- Adds one batch of jobs. A submitter numbers its batches, so that one which is sent again after a
-- lost reply is not added twice.
local request = store.request
local MEMORY_S = 3600

local record = store.key('submitter', request.submitter)
if request.batch > (tonumber(redis.call('GET', record)) or 0) then
    store.create()
    for i = 1, #request.jobs, 2 do
        redis.call('XADD', store.key('jobs'), '*', 'v', store.FORMAT, 'url', request.jobs[i],
                   'host', request.jobs[i + 1])
    end
    redis.call('SET', record, request.batch, 'EX', MEMORY_S)
end
return cjson.encode({backlog = redis.call('XLEN', store.key('jobs'))})
