qdialect_library(QDialectTransforms
  ChannelsLast.cpp
  Decompose.cpp
  FlipSigns.cpp
  FoldConstants.cpp
  FoldZeroPoints.cpp
  FuseQuantized.cpp
  OutlineKernels.cpp
  ResolveSizes.cpp
  Rewriting.cpp
  SinkDequantize.cpp
  USES QDialectEvaluator)
