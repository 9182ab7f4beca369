# docs/reference is generated from the TableGen files and the importer's rules. A test checks that
# it is current.
set(pages ${QDIALECT_GENERATED_DIR}/QDialect/reference)
qdialect_tablegen(Dialect/IR/Ops.td reference/dialect.md -gen-dialect-doc -dialect=q)
qdialect_tablegen(AllPasses.td reference/passes.md -gen-pass-doc)

add_custom_target(update-reference
  COMMAND ${CMAKE_COMMAND} -E copy ${pages}/dialect.md ${pages}/passes.md
          ${CMAKE_CURRENT_SOURCE_DIR}/reference
  COMMAND q-translate --describe-operators -o ${CMAKE_CURRENT_SOURCE_DIR}/reference/operators.md)
add_dependencies(update-reference QDialectGenerated)
