# Compiled models link this, so it must not need the C++ library.
add_library(QDialectRuntime STATIC
  Context.cpp
  Device.cpp
  Hip.cpp
  Profiler.cpp
  Status.cpp
  ThreadPool.cpp
  Transfers.cpp)
target_include_directories(QDialectRuntime PUBLIC include)
target_compile_options(QDialectRuntime PRIVATE -fno-exceptions -fno-rtti)
target_link_libraries(QDialectRuntime PUBLIC Threads::Threads ${CMAKE_DL_LIBS})

# What a compiled library has around the runtime. lib/Library compiles both to bitcode, so this
# target only lists the files, and shows them to linters and editors.
add_library(QDialectLibraryRuntime OBJECT EXCLUDE_FROM_ALL
  Library/Checks.cpp
  Library/Conversions.cpp
  Library/Cpu.cpp
  Library/Interface.cpp
  Library/Runner.cpp)
target_link_libraries(QDialectLibraryRuntime PRIVATE QDialectRuntime)
