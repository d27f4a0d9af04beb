set(sources
    src/system/context.c
    src/system/cpu_count.c
    src/system/lock.c
    src/system/platform.c
    src/system/registers.c
    src/system/signals.c
    src/system/spin.c
    src/system/stacks.c
    src/system/ticker.c
    src/model/actor.c
    src/model/queue.c
    src/model/counters.c
    src/model/wheel.c
    src/executor/admission.c
    src/executor/barrier.c
    src/executor/cancel.c
    src/executor/carrier.c
    src/executor/clock.c
    src/executor/continuation.c
    src/executor/dispatch.c
    src/executor/fork.c
    src/executor/future.c
    src/executor/future_cache.c
    src/executor/group.c
    src/executor/headroom.c
    src/executor/help.c
    src/executor/parallel_for.c
    src/executor/parking.c
    src/executor/pool.c
    src/executor/process.c
    src/executor/promise.c
    src/executor/rescue.c
    src/executor/run.c
    src/executor/sampler.c
    src/executor/schedule.c
    src/executor/shutdown.c
    src/executor/stash.c
    src/executor/submit.c
    src/executor/take.c
    src/executor/timers.c
    src/executor/watch.c
    src/executor/worker.c
    src/waiting/dependents.c
    src/waiting/descriptors.c
    src/waiting/detector.c
    src/waiting/followers.c
    src/waiting/future_wait.c
    src/waiting/graph.c
    src/waiting/hazards.c
    src/waiting/order.c
    src/waiting/permits.c
    src/waiting/verdict.c
    src/waiting/wait.c
    src/reports/deadlock.c
    src/reports/describe.c
    src/reports/events.c
    src/reports/last_words.c
    src/reports/snapshot.c
    src/reports/text.c
    src/reports/trace.c
    src/reports/words.c)

# One unit: see src/system/internal.h.
add_library(lifeguard_unit OBJECT ${sources})
set_target_properties(lifeguard_unit PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
                      EXPORT_COMPILE_COMMANDS OFF)
target_compile_definitions(lifeguard_unit PRIVATE LIFEGUARD_ONE_UNIT)
# Lazy binding would cost each call a jump, and deepen a virtual thread's stack.
target_compile_options(lifeguard_unit PRIVATE -fno-plt)
# A frame that is wider than a stack's guard must not step over it, here or in a user's task.
include(CheckCCompilerFlag)
check_c_compiler_flag(-fstack-clash-protection LIFEGUARD_CAN_PROBE_STACK)
if(LIFEGUARD_CAN_PROBE_STACK)
    set(stack_probes -fstack-clash-protection)
endif()
target_compile_options(lifeguard_unit PRIVATE ${stack_probes})
# On x86 GCC clears a struct with a string instruction, which takes longer to start than a future
# takes to fill in.
set(plain_clears -mmemset-strategy=vector_loop:256:noalign,libcall:-1:noalign)
check_c_compiler_flag(${plain_clears} LIFEGUARD_CAN_CHOOSE_CLEARS)
if(LIFEGUARD_CAN_CHOOSE_CLEARS)
    target_compile_options(lifeguard_unit PRIVATE ${plain_clears})
endif()
# executor/barrier.c names a static function in assembly, so link-time optimisation must not move it.
target_compile_options(lifeguard_unit PRIVATE -fno-lto -fasynchronous-unwind-tables)
# Without this a prefetch for writing only reads, and submits between distant cores are three times
# slower. Processors that lack the instruction skip it.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    target_compile_options(lifeguard_unit PRIVATE -mprfchw)
endif()
target_include_directories(lifeguard_unit PRIVATE include src)

# File by file, for the tests of its inner parts and for clang-tidy.
add_library(lifeguard_parts STATIC EXCLUDE_FROM_ALL ${sources})
target_include_directories(lifeguard_parts PUBLIC include src)
target_link_libraries(lifeguard_parts PUBLIC Threads::Threads ${CMAKE_DL_LIBS})

add_library(lifeguard SHARED $<TARGET_OBJECTS:lifeguard_unit>)
add_library(lifeguard_static STATIC $<TARGET_OBJECTS:lifeguard_unit>)
set_target_properties(lifeguard PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
set_target_properties(lifeguard_static PROPERTIES OUTPUT_NAME lifeguard)
target_link_options(lifeguard PRIVATE LINKER:-Bsymbolic-functions)

foreach(library lifeguard lifeguard_static)
    add_library(lifeguard::${library} ALIAS ${library})
    target_include_directories(${library} INTERFACE
        $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
        $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include/lifeguard/overlay>
        $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
        $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/lifeguard/overlay>)
    target_compile_options(${library} INTERFACE $<$<COMPILE_LANGUAGE:C,CXX>:${stack_probes}>)
    target_link_libraries(${library} PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
endforeach()

install(TARGETS lifeguard lifeguard_static EXPORT lifeguard-targets)
install(DIRECTORY include/lifeguard TYPE INCLUDE)
lifeguard_install_pkg_config(lifeguard)
