file(GLOB sources CONFIGURE_DEPENDS *.c)
lifeguard_part(base
    SOURCES ${sources}
    PUBLIC lifeguard_static PkgConfig::glib PkgConfig::jansson Threads::Threads m
    PRIVATE PkgConfig::yaml PkgConfig::event)
