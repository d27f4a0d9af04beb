file(GLOB sources CONFIGURE_DEPENDS *.c)
lifeguard_part(base
    SOURCES ${sources}
    PUBLIC PkgConfig::glib PkgConfig::jansson Threads::Threads m
    PRIVATE PkgConfig::yaml PkgConfig::event)
if(TARGET lifeguard_static)
    target_link_libraries(base PUBLIC lifeguard_static)
endif()
