# docs/reference is generated from the TableGen files. A test checks that it is current.
set(pages ${QDIALECT_GENERATED_DIR}/QDialect/reference)
qdialect_tablegen(Dialect/IR/Ops.td reference/dialect.md -gen-dialect-doc -dialect=q)
qdialect_tablegen(AllPasses.td reference/passes.md -gen-pass-doc)

add_custom_target(update-reference
  COMMAND ${CMAKE_COMMAND} -E copy ${pages}/dialect.md ${pages}/passes.md
          ${CMAKE_CURRENT_SOURCE_DIR}/reference)
add_dependencies(update-reference QDialectGenerated)
