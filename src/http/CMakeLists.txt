pkg_check_modules(microhttpd REQUIRED IMPORTED_TARGET libmicrohttpd)
kith_library(http kith_system PkgConfig::microhttpd)
