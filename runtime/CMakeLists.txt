# Compiled models link this, so it must not need the C++ library.
add_library(QDialectRuntime STATIC
  Context.cpp
  Device.cpp
  Hip.cpp
  Profiler.cpp
  Status.cpp
  ThreadPool.cpp)
target_include_directories(QDialectRuntime PUBLIC include)
target_compile_options(QDialectRuntime PRIVATE -fno-exceptions -fno-rtti)
target_link_libraries(QDialectRuntime PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
