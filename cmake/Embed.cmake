# lifeguard_embed(TARGET NAME FILES...)
# Compiles the files into TARGET as `const struct embedded_file NAME[]` (see base/embedded.h), each
# under its name without the folder. The build runs this file as a script to write that array.

if(CMAKE_SCRIPT_MODE_FILE)
    set(entries "")
    foreach(path ${FILES})
        cmake_path(GET path FILENAME name)
        file(SIZE "${path}" size)
        file(READ "${path}" hex HEX)
        string(REGEX REPLACE ".." "\\\\x\\0" bytes "${hex}")
        string(APPEND entries "    {\"${name}\", \"${bytes}\", ${size}},\n")
    endforeach()
    file(WRITE "${OUTPUT}" "#include \"base/embedded.h\"\n"
        "const struct embedded_file ${NAME}[] = {\n${entries}    {NULL, NULL, 0},\n};\n")
    return()
endif()

function(lifeguard_embed target name)
    set(output ${CMAKE_CURRENT_BINARY_DIR}/${name}.c)
    add_custom_command(OUTPUT ${output}
        COMMAND ${CMAKE_COMMAND} -DNAME=${name} -DOUTPUT=${output} "-DFILES=${ARGN}"
                -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
        DEPENDS ${ARGN} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
        WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
        COMMENT "Embedding ${name}"
        VERBATIM)
    target_sources(${target} PRIVATE ${output})
endfunction()
