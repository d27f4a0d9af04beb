pkg_check_modules(openssl REQUIRED IMPORTED_TARGET libssl libcrypto)
pkg_check_modules(idn2 REQUIRED IMPORTED_TARGET libidn2)

lifeguard_part(probe
    SOURCES
        # What to probe, and what may be
        address.c guard.c host.c input.c list.c options.c url.c
        # The engine
        engine.c exchange.c exchange_end.c fetch.c job.c lookup.c loop.c poller.c
        raw_request.c reply_head.c resources.c result.c schedule.c tls.c
        # One pass, and rounds
        batch.c history.c rounds.c watch.c watch_list.c
        # Reports
        board.c render.c summary.c summary_text.c watch_render.c
        # The practice site
        site.c site_pages.c
    PUBLIC base monitor
    PRIVATE PkgConfig::curl PkgConfig::event PkgConfig::openssl PkgConfig::idn2)
target_compile_definitions(probe PRIVATE USER_AGENT="lifeguard/${PROJECT_VERSION}")
