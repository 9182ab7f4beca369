# Optimizes a model with MLIR's own mlir-opt.
set(model ${PROJECT_SOURCE_DIR}/model.onnxtxt)
add_custom_command(OUTPUT optimized.mlir
  COMMAND QDialect::q-translate --import-onnx ${model} -o imported.mlir
  COMMAND mlir-opt imported.mlir -o optimized.mlir
          --load-dialect-plugin=$<TARGET_FILE:QDialect::Plugin>
          --load-pass-plugin=$<TARGET_FILE:QDialect::Plugin>
          "--pass-pipeline=builtin.module(q-optimize)"
  DEPENDS ${model} QDialect::q-translate QDialect::Plugin
  VERBATIM)
add_custom_target(plugin ALL DEPENDS optimized.mlir)
