-- Adds one batch of jobs. A submitter numbers its batches, so that one which is sent again after a
-- lost reply is not added twice. While it may have more, it holds a lease in `submitting`.
local request = store.request
local MEMORY_S = 3600
-- Longer than a reader waits for Redis, so that an outage does not end it unseen.
local LEASE_MS = 45000

local record = store.key('submitter', request.submitter)
if request.batch > (tonumber(redis.call('GET', record)) or 0) then
    store.create()
    for i = 1, #request.jobs, 2 do
        redis.call('XADD', store.key('jobs'), '*', 'v', store.FORMAT, 'url', request.jobs[i],
                   'host', request.jobs[i + 1])
    end
    redis.call('SET', record, request.batch, 'EX', MEMORY_S)
end

local submitting = store.key('submitting')
if request.goes_on then
    redis.call('ZADD', submitting, store.now_ms + LEASE_MS, request.submitter)
    redis.call('PEXPIRE', submitting, LEASE_MS)
else
    redis.call('ZREM', submitting, request.submitter)
end
return cjson.encode({backlog = redis.call('XLEN', store.key('jobs'))})
