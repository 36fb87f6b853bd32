find_program(PROTOC_C protoc-c REQUIRED)
pkg_check_modules(protobuf_c REQUIRED IMPORTED_TARGET libprotobuf-c)

file(GLOB schemas CONFIGURE_DEPENDS *.proto)
set(out ${CMAKE_CURRENT_BINARY_DIR}/generated/proto)
file(MAKE_DIRECTORY ${out})
add_library(kith_proto STATIC)
foreach(schema ${schemas})
    cmake_path(GET schema STEM stem)
    add_custom_command(
        OUTPUT ${out}/${stem}.pb-c.c ${out}/${stem}.pb-c.h
        COMMAND ${PROTOC_C} --c_out=${out} -I ${CMAKE_CURRENT_SOURCE_DIR} ${schema}
        DEPENDS ${schema})
    target_sources(kith_proto PRIVATE ${out}/${stem}.pb-c.c)
endforeach()
target_include_directories(kith_proto SYSTEM PUBLIC ${out}/..)
target_link_libraries(kith_proto PUBLIC PkgConfig::protobuf_c)
