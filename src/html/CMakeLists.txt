find_package(LibXml2 REQUIRED)
kith_library(html kith_base LibXml2::LibXml2)
