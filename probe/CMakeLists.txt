pkg_check_modules(openssl REQUIRED IMPORTED_TARGET libssl libcrypto)
pkg_check_modules(idn2 REQUIRED IMPORTED_TARGET libidn2)

lifeguard_part(probe
    SOURCES
        address.c engine.c exchange.c exchange_end.c fetch.c guard.c host.c job.c lookup.c loop.c options.c
        raw_request.c reply_head.c resources.c result.c schedule.c site.c site_pages.c tls.c url.c
    PUBLIC base
    PRIVATE PkgConfig::curl PkgConfig::event PkgConfig::openssl PkgConfig::idn2)
target_compile_definitions(probe PRIVATE USER_AGENT="lifeguard/${PROJECT_VERSION}")
