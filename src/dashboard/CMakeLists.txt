kith_library(dashboard kith_http kith_inspect kith_json kith_kafka kith_recommender)

set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(assets ${CMAKE_CURRENT_BINARY_DIR}/assets.c)
file(GLOB_RECURSE page CONFIGURE_DEPENDS page/*)
add_custom_command(
    OUTPUT ${assets}
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${here}/page -DOUTPUT=${assets} -P ${here}/embed.cmake
    DEPENDS ${page} embed.cmake)
target_sources(kith_dashboard PRIVATE ${assets})
