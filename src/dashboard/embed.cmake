# cmake -DFOLDER=page -DOUTPUT=assets.c -P embed.cmake writes the definition of assets.h.
set(type_.html "text/html; charset=utf-8")
set(type_.css "text/css; charset=utf-8")
set(type_.js "text/javascript; charset=utf-8")
set(type_.svg "image/svg+xml")

set(arrays "")
set(entries "")
file(GLOB_RECURSE names RELATIVE ${FOLDER} ${FOLDER}/*.html ${FOLDER}/*.css ${FOLDER}/*.js
     ${FOLDER}/*.svg)
foreach(name ${names})
    cmake_path(GET name EXTENSION LAST_ONLY extension)
    string(MAKE_C_IDENTIFIER ${name} array)
    file(READ ${FOLDER}/${name} bytes HEX)
    string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
    set(path /assets/${name})
    if(name STREQUAL index.html)
        set(path /)
    endif()
    string(APPEND arrays "static const unsigned char ${array}[] = {${bytes}};\n")
    string(APPEND entries
           "{\"${path}\", \"${type_${extension}}\", {(const char *)${array}, sizeof ${array}}},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"dashboard/assets.h\"\n${arrays}"
                     "const struct asset page_assets[] = {\n${entries}{0}};\n")
