# Gives every library and tool a name in `QDialect::`, and installs them as a package.
#
# The component QDialectTools has the programs and the libraries that they load.
# QDialectDevelopment has the rest.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# qdialect_list_targets(<list> <folder>) appends the targets of a folder and of those below it.
function(qdialect_list_targets list folder)
  get_directory_property(own DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  get_directory_property(children DIRECTORY ${folder} SUBDIRECTORIES)
  list(APPEND ${list} ${own})
  foreach(child IN LISTS children)
    qdialect_list_targets(${list} ${child})
  endforeach()
  return(PROPAGATE ${list})
endfunction()

# The installed headers are all in one folder, so a target's own folders serve only the build.
function(qdialect_relocate_includes target)
  foreach(property INTERFACE_INCLUDE_DIRECTORIES INTERFACE_SYSTEM_INCLUDE_DIRECTORIES)
    get_target_property(folders ${target} ${property})
    if(folders)
      list(TRANSFORM folders REPLACE "^/.+" "$<BUILD_INTERFACE:\\0>")
      set_target_properties(${target} PROPERTIES ${property} "${folders}")
    endif()
  endforeach()
endfunction()

function(qdialect_install_target target type)
  set(component QDialectDevelopment)
  if(type STREQUAL "EXECUTABLE" OR target STREQUAL "QDialectHipEmulator")
    set(component QDialectTools)
  endif()
  # This suits the build tree too, where CMake's room for a later one would name the current folder.
  set_property(TARGET ${target} PROPERTY INSTALL_RPATH $ORIGIN/../lib
    ${LLVM_LIBRARY_DIR} $<TARGET_FILE_DIR:ONNX::onnx> $<TARGET_FILE_DIR:protobuf::libprotobuf>)
  set_target_properties(${target} PROPERTIES BUILD_WITH_INSTALL_RPATH ON)
  qdialect_relocate_includes(${target})
  install(TARGETS ${target} EXPORT QDialect COMPONENT ${component}
    LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR} COMPONENT ${component}
    INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
endfunction()

# The tools look for the emulator in ../lib, also where the system prefers lib64.
set(CMAKE_INSTALL_LIBDIR lib)

set(targets QDialectHeaders)
foreach(folder runtime emulator lib tools)
  qdialect_list_targets(targets ${PROJECT_SOURCE_DIR}/${folder})
endforeach()
foreach(target IN LISTS targets)
  get_target_property(type ${target} TYPE)
  get_target_property(is_optional ${target} EXCLUDE_FROM_ALL)
  if(type STREQUAL "UTILITY" OR is_optional)
    continue()
  endif()
  string(REGEX REPLACE "^QDialect" "" name ${target})
  if(type STREQUAL "EXECUTABLE")
    add_executable(QDialect::${name} ALIAS ${target})
  else()
    add_library(QDialect::${name} ALIAS ${target})
  endif()
  if(QDIALECT_INSTALL)
    set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
    qdialect_install_target(${target} ${type})
  endif()
endforeach()

if(NOT QDIALECT_INSTALL)
  return()
endif()

install(DIRECTORY include/ runtime/include/ emulator/include/ ${QDIALECT_GENERATED_DIR}/
  TYPE INCLUDE COMPONENT QDialectDevelopment
  FILES_MATCHING PATTERN *.h PATTERN *.inc PATTERN *.td PATTERN reference EXCLUDE)
install(FILES LICENSE TYPE DOC COMPONENT QDialectTools)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/QDialect)
configure_package_config_file(cmake/QDialectConfig.cmake.in package/QDialectConfig.cmake
  INSTALL_DESTINATION ${package_folder} PATH_VARS CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(package/QDialectConfigVersion.cmake
  COMPATIBILITY SameMajorVersion)
install(DIRECTORY ${PROJECT_BINARY_DIR}/package/
  DESTINATION ${package_folder} COMPONENT QDialectDevelopment)
install(EXPORT QDialect NAMESPACE QDialect:: FILE QDialectExports.cmake
  DESTINATION ${package_folder} COMPONENT QDialectDevelopment)
