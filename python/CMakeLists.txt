find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module NumPy)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

set(package ${PROJECT_BINARY_DIR}/python/qdialect)

nanobind_add_module(QDialectPython NB_DOMAIN qdialect NB_SUPPRESS_WARNINGS NOMINSIZE NOSTRIP
  Arrays.cpp
  Interpreter.cpp
  Module.cpp)
target_link_libraries(QDialectPython PRIVATE
  QDialectCompiler QDialectLibrary QDialectProfile Python::NumPy)
target_compile_definitions(QDialectPython PRIVATE QDIALECT_VERSION="${PROJECT_VERSION}")
# Other packages in the process have an LLVM, an ONNX or a protobuf of their own.
target_link_options(QDialectPython PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/Exports.map)
set_target_properties(QDialectPython PROPERTIES
  OUTPUT_NAME _native
  LIBRARY_OUTPUT_DIRECTORY ${package}
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/Exports.map
  LINKER_TYPE LLD)
add_dependencies(QDialectPython QDialectHipEmulator)

foreach(file __init__.py _compiler.py _native.pyi _options.py _providers.py _session.py backend.py
             py.typed)
  configure_file(qdialect/${file} ${package}/${file} COPYONLY)
endforeach()

set(tools q-compile q-opt q-run q-translate)
add_custom_target(QDialectPackage)
add_dependencies(QDialectPackage QDialectPython ${tools})

if(SKBUILD)
  list(TRANSFORM tools REPLACE ".+" "[[$<TARGET_FILE:\\0>]]")
  list(JOIN tools " " tools)
  install(FILES _qdialect_tools.py DESTINATION . COMPONENT Python)
  install(CODE "
    execute_process(
      COMMAND [[${Python_EXECUTABLE}]] -B -m utils.bundle
              --environment [[${QDIALECT_ENVIRONMENT}]]
              --package [[${SKBUILD_PLATLIB_DIR}/qdialect]]
              --licences [[${SKBUILD_METADATA_DIR}/licenses]]
              --module [[$<TARGET_FILE:QDialectPython>]]
              --libraries [[$<TARGET_FILE:QDialectHipEmulator>]]
              --tools ${tools}
      WORKING_DIRECTORY [[${PROJECT_SOURCE_DIR}]]
      COMMAND_ERROR_IS_FATAL ANY)"
    COMPONENT Python)
endif()
