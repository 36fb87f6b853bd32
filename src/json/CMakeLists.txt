find_package(OpenSSL REQUIRED)
pkg_check_modules(simdjson REQUIRED IMPORTED_TARGET simdjson)
kith_library(json kith_base OpenSSL::Crypto PkgConfig::simdjson)
