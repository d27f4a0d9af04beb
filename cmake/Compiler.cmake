# Language level, warnings and sanitizers, for every target.

# The default has line numbers for backtraces. RelWithDebInfo adds variables, and builds more slowly.
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE RelWithLines CACHE STRING "Build type" FORCE)
endif()
foreach(language C CXX)
    set(CMAKE_${language}_FLAGS_RELWITHLINES "-O2 -g1 -DNDEBUG")
endforeach()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ${PROJECT_IS_TOP_LEVEL})

add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wshadow -Wformat=2 -Wvla -Wswitch-enum
                    "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>")
if(LIFEGUARD_WERROR)
    add_compile_options(-Werror)
endif()
if(LIFEGUARD_SANITIZE)
    add_compile_options(-fsanitize=${LIFEGUARD_SANITIZE} -fno-sanitize-recover=all
                        -fno-omit-frame-pointer -O1)
    add_link_options(-fsanitize=${LIFEGUARD_SANITIZE})
endif()

set(THREADS_PREFER_PTHREAD_FLAG ON)
find_package(Threads REQUIRED)
