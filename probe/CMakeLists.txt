include(CheckCurl.cmake)
pkg_check_modules(openssl REQUIRED IMPORTED_TARGET libssl>=3.0 libcrypto>=3.0)
pkg_check_modules(idn2 REQUIRED IMPORTED_TARGET libidn2)

lifeguard_part(probe
    SOURCES
        targets/address.c targets/cells.c targets/guard.c targets/host.c targets/input.c
        targets/layout.c targets/list.c targets/mask.c targets/proxy.c
        targets/headers.c targets/url.c targets/value.c
        engine/engine.c engine/exchange.c engine/exchange_end.c engine/fetch.c engine/job.c
        engine/lookup.c engine/loop.c engine/options.c engine/poller.c
        engine/reply_head.c engine/resources.c engine/result.c engine/schedule.c engine/tls.c
        session/batch.c session/checkpoint.c session/history.c session/rounds.c session/tally.c
        session/watch.c session/watch_list.c session/watch_render.c
        report/append.c report/board.c report/render.c report/summary.c report/summary_text.c
        site/site.c site/site_pages.c
    PUBLIC base monitor
    PRIVATE PkgConfig::curl PkgConfig::event PkgConfig::openssl PkgConfig::idn2)
target_include_directories(probe PRIVATE .)
target_compile_definitions(probe PRIVATE USER_AGENT="lifeguard/${PROJECT_VERSION}")
