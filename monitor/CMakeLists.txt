lifeguard_part(monitor
    SOURCES
        monitor.c pages.c
        sampling/pool_states.c sampling/process_usage.c sampling/sample.c sampling/sampler.c
        alarms/episodes.c alarms/symptoms.c
        views/document.c views/exposition.c views/json.c views/pool_metrics.c views/status.c
        sizing/sizes_file.c sizing/tuner.c sizing/tuning_rule.c
        trace/chrome_trace.c trace/recorder.c
    PUBLIC base)
target_include_directories(monitor PRIVATE .)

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
