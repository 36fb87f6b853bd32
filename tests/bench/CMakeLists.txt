# Programs that streams_bench.py runs against a broker.
add_library(bench_tool STATIC EXCLUDE_FROM_ALL tools/tool.c ${PROJECT_SOURCE_DIR}/src/cli/arguments.c)
target_include_directories(bench_tool PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(bench_tool PUBLIC kith_everything)

add_executable(floor EXCLUDE_FROM_ALL tools/floor.c)
add_executable(latency_probe EXCLUDE_FROM_ALL
               tools/latency_probe.c tools/page_markers.c tools/rating_markers.c)
foreach(tool floor latency_probe)
    target_link_libraries(${tool} PRIVATE bench_tool)
    add_dependencies(benchmarks ${tool})
endforeach()
