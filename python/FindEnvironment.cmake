# A build by pip reads this first. It takes the toolchain from the environment that is active, or
# else from the one whose Python is building.
execute_process(COMMAND ${Python_EXECUTABLE} -c "import sys; print(sys.base_prefix)"
  OUTPUT_VARIABLE python_prefix OUTPUT_STRIP_TRAILING_WHITESPACE)
find_path(QDIALECT_ENVIRONMENT lib/cmake/mlir/MLIRConfig.cmake
  PATHS $ENV{CONDA_PREFIX} ${python_prefix} NO_DEFAULT_PATH)
if(NOT QDIALECT_ENVIRONMENT)
  message(FATAL_ERROR "QDialect builds inside the conda environment of its environment.yml. "
                      "Create and activate that, or install the wheel that `./dev wheel` makes.")
endif()
set(ENV{PATH} ${QDIALECT_ENVIRONMENT}/bin:$ENV{PATH})
list(PREPEND CMAKE_PREFIX_PATH ${QDIALECT_ENVIRONMENT})
