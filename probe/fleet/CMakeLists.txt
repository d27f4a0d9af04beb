lifeguard_part(fleet
    SOURCES
        # Reaching Redis, and what is stored there
        endpoint.c entry.c link.c scripts.c server_check.c
        # The worker
        holding.c stall.c worker.c worker_metrics.c
        # The other commands
        entry_render.c results.c settings.c status.c status_text.c submit.c
    PUBLIC probe
    PRIVATE PkgConfig::hiredis)

include(${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)
set(scripts breaker detours guards intake jobs leases slots set status store submit sync)
list(TRANSFORM scripts REPLACE ".+" "lua/\\0.lua")
lifeguard_embed(fleet lua_files ${scripts})
