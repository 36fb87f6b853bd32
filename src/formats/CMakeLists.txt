pkg_check_modules(codecs REQUIRED IMPORTED_TARGET libarchive libbrotlidec libisal liblzma libzstd)
kith_library(formats kith_events kith_system PkgConfig::codecs bz2)
