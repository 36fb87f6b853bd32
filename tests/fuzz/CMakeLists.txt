# With libFuzzer (see ./run) each NAME_fuzz.c explores. Without it, it is a unit test that replays
# seeds/NAME, which holds the starting points and every input that once failed.
file(GLOB sources CONFIGURE_DEPENDS *_fuzz.c)
add_library(fuzz_support OBJECT EXCLUDE_FROM_ALL checks.c)
target_link_libraries(fuzz_support PUBLIC kith_formats)
if(KITH_SANITIZE MATCHES fuzzer)
    target_link_options(fuzz_support PUBLIC -fsanitize=fuzzer)
else()
    target_sources(fuzz_support PRIVATE replay.c)
endif()

foreach(source ${sources})
    cmake_path(GET source STEM name)
    string(REPLACE _fuzz "" parser ${name})
    add_executable(${name} EXCLUDE_FROM_ALL ${source})
    target_link_libraries(${name} PRIVATE fuzz_support)
    add_dependencies(unit_tests ${name})
    add_test(NAME ${name} COMMAND ${name} ${CMAKE_CURRENT_SOURCE_DIR}/seeds/${parser})
endforeach()
