# What `cmake --install` writes, in three components. No installed file names the prefix, so the
# tree can be moved.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/ferry)
file(RELATIVE_PATH libdir_to_includedir ${CMAKE_INSTALL_FULL_LIBDIR}
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})

function(ferry_install_targets component)
  install(TARGETS ${ARGN} EXPORT ferry-${component} COMPONENT ${component}
          INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT ferry-${component} NAMESPACE ferry:: DESTINATION ${package_folder}
          FILE ${component}-targets.cmake COMPONENT ${component})
endfunction()

function(ferry_install_pkg_config component name)
  configure_file(cmake/${name}.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig
          COMPONENT ${component})
endfunction()

ferry_install_targets(library ferry_static ferry_shared)
ferry_install_pkg_config(library ferry)
install(DIRECTORY include/ferry TYPE INCLUDE COMPONENT library
        PATTERN mpi.h EXCLUDE PATTERN flat.h EXCLUDE)

configure_file(cmake/ferry-config.cmake.in ferry-config.cmake @ONLY)
write_basic_package_version_file(ferry-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/ferry-config.cmake
              ${PROJECT_BINARY_DIR}/ferry-config-version.cmake
        DESTINATION ${package_folder} COMPONENT library)

if(TARGET ferry_mpi)
  set_target_properties(ferry_mpi PROPERTIES INSTALL_RPATH $ORIGIN)
  ferry_install_targets(mpi ferry_mpi)
  ferry_install_pkg_config(mpi ferry-mpi)
  install(FILES include/ferry/mpi.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/ferry COMPONENT mpi)
endif()

if(TARGET ferry-gen)
  set_target_properties(ferry-gen PROPERTIES EXPORT_NAME gen INSTALL_RPATH_USE_LINK_PATH ON)
  ferry_install_targets(gen ferry-gen)
  install(FILES tools/gen/ferry_generate.cmake DESTINATION ${package_folder} COMPONENT gen)
endif()
