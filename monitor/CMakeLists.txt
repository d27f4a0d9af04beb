lifeguard_part(monitor
    SOURCES chrome_trace.c document.c episodes.c exposition.c json.c monitor.c pages.c
            pool_metrics.c pool_states.c process_usage.c recorder.c sample.c sampler.c
            sizes_file.c status.c symptoms.c tuner.c tuning_rule.c words.c
    PUBLIC base)

# The installed library. It takes base's archive and not its target, which would bring a second
# copy of the pool, and with it a second registry of pools.
add_library(lifeguard-monitor SHARED $<TARGET_OBJECTS:monitor>)
add_library(lifeguard::lifeguard-monitor ALIAS lifeguard-monitor)
add_dependencies(lifeguard-monitor base)
pkg_check_modules(event_core REQUIRED IMPORTED_TARGET libevent)
target_link_libraries(lifeguard-monitor
    PUBLIC lifeguard
    PRIVATE $<TARGET_FILE:base> PkgConfig::glib PkgConfig::jansson PkgConfig::yaml
            PkgConfig::event_core m)
target_include_directories(lifeguard-monitor INTERFACE
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_options(lifeguard-monitor PRIVATE LINKER:--as-needed)
set_target_properties(lifeguard-monitor PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} INSTALL_RPATH "$ORIGIN")

install(TARGETS lifeguard-monitor EXPORT lifeguard-targets)
install(DIRECTORY include/lifeguard TYPE INCLUDE)
lifeguard_install_pkg_config(lifeguard-monitor)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/deploy/prometheus ${PROJECT_SOURCE_DIR}/deploy/grafana
        DESTINATION ${CMAKE_INSTALL_DATADIR}/lifeguard)
