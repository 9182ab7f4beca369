find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module NumPy)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

set(package ${PROJECT_BINARY_DIR}/python/qdialect)

nanobind_add_module(QDialectPython NB_DOMAIN qdialect NB_SUPPRESS_WARNINGS NOSTRIP
  Arrays.cpp
  Module.cpp)
target_link_libraries(QDialectPython PRIVATE QDialectCompiler Python::NumPy)
# Other packages in the process have an LLVM, an ONNX or a protobuf of their own.
target_link_options(QDialectPython PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/Exports.map)
set_target_properties(QDialectPython PROPERTIES
  OUTPUT_NAME _native
  LIBRARY_OUTPUT_DIRECTORY ${package}
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/Exports.map
  LINKER_TYPE LLD)
add_dependencies(QDialectPython QDialectHipEmulator)

foreach(file __init__.py _native.pyi py.typed)
  configure_file(qdialect/${file} ${package}/${file} COPYONLY)
endforeach()
