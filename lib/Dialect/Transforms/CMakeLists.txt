qdialect_library(QDialectTransforms
  ChannelsLast.cpp
  ConvertFloats.cpp
  Decompose.cpp
  FlipSigns.cpp
  FoldConstants.cpp
  FoldPads.cpp
  FoldZeroPoints.cpp
  FuseFloat8.cpp
  FuseQuantized.cpp
  OutlineKernels.cpp
  RecoverIntegers.cpp
  ResolveSizes.cpp
  Rewriting.cpp
  SinkDequantize.cpp
  UnfuseQuantized.cpp
  WidenSums.cpp
  USES QDialectEvaluator)
