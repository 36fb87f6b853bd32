pkg_check_modules(http REQUIRED IMPORTED_TARGET libcurl>=7.84 libmicrohttpd)
kith_library(http kith_system PkgConfig::http)
