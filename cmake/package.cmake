# CPack: a source archive, and a Debian package for each component, so that the library's own
# package depends on neither MPI nor libclang.
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_CONTACT "The ferry project")
set(CPACK_PACKAGE_VENDOR "The ferry project")
set(CPACK_STRIP_FILES ON)

set(CPACK_GENERATOR DEB)
set(CPACK_DEB_COMPONENT_INSTALL ON)
# Unless the components are listed, CPack ignores the settings of one that stands alone.
get_cmake_property(CPACK_COMPONENTS_ALL COMPONENTS)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${PROJECT_BINARY_DIR})
set(CPACK_DEBIAN_LIBRARY_PACKAGE_NAME libferry-dev)
set(CPACK_DEBIAN_LIBRARY_DESCRIPTION "The static and shared library, with its headers.")
set(CPACK_DEBIAN_MPI_PACKAGE_NAME libferry-mpi-dev)
set(CPACK_DEBIAN_MPI_DESCRIPTION "The library that sends such structures between MPI ranks.")
set(CPACK_DEBIAN_MPI_PACKAGE_DEPENDS "libferry-dev (= ${PROJECT_VERSION}), mpi-default-dev")
set(CPACK_DEBIAN_GEN_PACKAGE_NAME ferry-gen)
set(CPACK_DEBIAN_GEN_DESCRIPTION "The program that writes descriptions from a header.")
set(CPACK_DEBIAN_GEN_PACKAGE_DEPENDS "libferry-dev (= ${PROJECT_VERSION})")

set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_PACKAGE_FILE_NAME ferry-${PROJECT_VERSION})
file(GLOB left_out .* build*)
list(FILTER left_out EXCLUDE REGEX "/\\.(ci|clang-format|clang-tidy|gitignore)$")
list(APPEND left_out ${PROJECT_BINARY_DIR})
list(TRANSFORM left_out REPLACE "([][+.*()^$?|])" "\\\\\\1")
list(TRANSFORM left_out REPLACE "(.+)" "^\\1(/|$)")
set(CPACK_SOURCE_IGNORE_FILES ${left_out} "/__pycache__(/|$)")

include(CPack)
