cmake_minimum_required(VERSION 3.25)
project(kith VERSION 0.1.0 LANGUAGES C CXX)

set(KITH_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE KITH_VERSION="${PROJECT_VERSION}")
add_compile_options(-g -fno-math-errno)
if(KITH_SANITIZE)
    add_compile_options(-fsanitize=${KITH_SANITIZE} -fno-sanitize-recover=all
                        -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${KITH_SANITIZE})
endif()

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

# Generated code is added before the warnings are: it is not ours to fix.
add_subdirectory(proto)
add_compile_options(-Wall -Wextra -Wconversion -Wshadow -Werror)

# kith_library(NAME DEPENDENCY...) builds the current folder as kith_NAME. Its headers are visible,
# as "NAME/header.h", only to the targets that depend on it, so a layering mistake does not compile.
function(kith_library name)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.cpp)
    add_library(kith_${name} STATIC ${sources})
    set(visible ${PROJECT_BINARY_DIR}/include/${name})
    file(MAKE_DIRECTORY ${visible})
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${visible}/${name} SYMBOLIC)
    target_include_directories(kith_${name} PUBLIC ${visible})
    target_link_libraries(kith_${name} PUBLIC ${ARGN})
    target_link_libraries(kith_everything INTERFACE kith_${name})
endfunction()

# kith_registry(TARGET FILE GLOB) writes FILE with a line ENTRY(stem) for each source that GLOB
# matches, so that adding a command or an operator is adding one file.
function(kith_registry target file glob)
    file(GLOB sources CONFIGURE_DEPENDS ${glob})
    set(entries "")
    foreach(source ${sources})
        cmake_path(GET source STEM stem)
        string(APPEND entries "ENTRY(${stem})\n")
    endforeach()
    file(CONFIGURE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/${file} CONTENT "${entries}")
    target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

add_library(kith_everything INTERFACE)
file(GLOB folders CONFIGURE_DEPENDS src/*/CMakeLists.txt operators/CMakeLists.txt)
foreach(folder ${folders})
    cmake_path(GET folder PARENT_PATH folder)
    add_subdirectory(${folder})
endforeach()

add_subdirectory(deploy)
enable_testing()
add_subdirectory(tests)
