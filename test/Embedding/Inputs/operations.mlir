// Every operation, property and enum case of version 1. The files *.mlirbc store this.

func.func @pointwise(%x: tensor<f32>, %i: tensor<i32>, %c: tensor<i1>) {
  q.elementwise abs %x : (tensor<f32>) -> tensor<f32>
  q.elementwise neg %x : (tensor<f32>) -> tensor<f32>
  q.elementwise ceil %x : (tensor<f32>) -> tensor<f32>
  q.elementwise floor %x : (tensor<f32>) -> tensor<f32>
  q.elementwise round %x : (tensor<f32>) -> tensor<f32>
  q.elementwise erf %x : (tensor<f32>) -> tensor<f32>
  q.elementwise exp %x : (tensor<f32>) -> tensor<f32>
  q.elementwise log %x : (tensor<f32>) -> tensor<f32>
  q.elementwise sigmoid %x : (tensor<f32>) -> tensor<f32>
  q.elementwise sqrt %x : (tensor<f32>) -> tensor<f32>
  q.elementwise tanh %x : (tensor<f32>) -> tensor<f32>
  q.elementwise sin %x : (tensor<f32>) -> tensor<f32>
  q.elementwise cos %x : (tensor<f32>) -> tensor<f32>
  q.elementwise atan %x : (tensor<f32>) -> tensor<f32>
  q.elementwise expm1 %x : (tensor<f32>) -> tensor<f32>
  q.elementwise log1p %x : (tensor<f32>) -> tensor<f32>
  q.elementwise gelu %x : (tensor<f32>) -> tensor<f32>
  q.elementwise add %x, %x : (tensor<f32>, tensor<f32>) -> tensor<f32>
  q.elementwise sub %x, %x : (tensor<f32>, tensor<f32>) -> tensor<f32>
  q.elementwise mul %x, %x : (tensor<f32>, tensor<f32>) -> tensor<f32>
  q.elementwise div %x, %x : (tensor<f32>, tensor<f32>) -> tensor<f32>
  q.elementwise max %x, %x : (tensor<f32>, tensor<f32>) -> tensor<f32>
  q.elementwise min %x, %x : (tensor<f32>, tensor<f32>) -> tensor<f32>
  q.elementwise pow %x, %x : (tensor<f32>, tensor<f32>) -> tensor<f32>
  q.elementwise rem %x, %x : (tensor<f32>, tensor<f32>) -> tensor<f32>
  q.elementwise and %i, %i : (tensor<i32>, tensor<i32>) -> tensor<i32>
  q.elementwise or %i, %i : (tensor<i32>, tensor<i32>) -> tensor<i32>
  q.elementwise xor %i, %i : (tensor<i32>, tensor<i32>) -> tensor<i32>
  q.elementwise shift_left %i, %i : (tensor<i32>, tensor<i32>) -> tensor<i32>
  q.elementwise shift_right %i, %i : (tensor<i32>, tensor<i32>) -> tensor<i32>
  q.elementwise equal %x, %x : (tensor<f32>, tensor<f32>) -> tensor<i1>
  q.elementwise less %x, %x : (tensor<f32>, tensor<f32>) -> tensor<i1>
  q.elementwise less_equal %x, %x : (tensor<f32>, tensor<f32>) -> tensor<i1>
  q.elementwise select %c, %x, %x : (tensor<i1>, tensor<f32>, tensor<f32>) -> tensor<f32>
  q.cast %x round up : tensor<f32> -> tensor<f8E8M0FNU>
  q.cast %x round down : tensor<f32> -> tensor<f8E8M0FNU>
  q.cast %x round nearest : tensor<f32> -> tensor<f8E8M0FNU>
  q.cast %x saturate : tensor<f32> -> tensor<f8E4M3FN>
  q.bitcast %x : tensor<f32> -> tensor<ui32>
  return
}

func.func @quantization(%x: tensor<3x8xf32>, %i: tensor<3x8xi32>, %s: tensor<3x2xf32>,
                        %z: tensor<3x2xi4>, %f: tensor<3x2xf8E5M2>) {
  %0 = q.quantize %x, %s, %f {axis = 1, block_size = 4, saturate}
      : (tensor<3x8xf32>, tensor<3x2xf32>, tensor<3x2xf8E5M2>) -> tensor<3x8xf8E5M2>
  q.dequantize %0, %s, %f {axis = 1, block_size = 4}
      : (tensor<3x8xf8E5M2>, tensor<3x2xf32>, tensor<3x2xf8E5M2>) -> tensor<3x8xf32>
  q.requantize %i, %s, %z {axis = 1, block_size = 4}
      : (tensor<3x8xi32>, tensor<3x2xf32>, tensor<3x2xi4>) -> tensor<3x8xi4>
  return
}

func.func @contractions(%x: tensor<?x4x4xui8>, %w: tensor<4x4xi8>, %f: tensor<6x2x2xi8>,
                        %a: tensor<ui8>, %b: tensor<i8>) {
  q.matmul %x minus %a : tensor<ui8>, %w : (tensor<?x4x4xui8>, tensor<4x4xi8>) -> tensor<?x4x4xi32>
  q.matmul %x, %w minus %b : tensor<i8> : (tensor<?x4x4xui8>, tensor<4x4xi8>) -> tensor<?x4x4xi32>
  q.conv %x minus %a : tensor<ui8>, %f minus %b : tensor<i8>
      {strides = array<i64: 2>, dilations = array<i64: 3>, pads = array<i64: 1, 2>, groups = 2, channels_last}
      : (tensor<?x4x4xui8>, tensor<6x2x2xi8>) -> tensor<?x2x6xi32>
  return
}

func.func @blocks(%x: tensor<1x64xi8>, %w: tensor<64x8xui4>, %s: tensor<2x8xf32>,
                  %z: tensor<2x8xui4>, %t: tensor<1x2xf32>) {
  q.block_matmul %x, %w, %s, %z, %t {block_size = 32}
      : (tensor<1x64xi8>, tensor<64x8xui4>, tensor<2x8xf32>, tensor<2x8xui4>, tensor<1x2xf32>)
      -> tensor<1x8xf32>
  return
}

func.func @reductions(%x: tensor<?x9x4xf32>, %n: index) {
  q.reduce sum %x [0, 2] : tensor<?x9x4xf32> -> tensor<9xf32>
  q.reduce mean %x [0, 2] : tensor<?x9x4xf32> -> tensor<9xf32>
  q.reduce max %x [0, 2] : tensor<?x9x4xf32> -> tensor<9xf32>
  q.reduce min %x [0, 2] : tensor<?x9x4xf32> -> tensor<9xf32>
  q.reduce product %x [0, 2] : tensor<?x9x4xf32> -> tensor<9xf32>
  q.pool max %x [2] {strides = array<i64: 4>, dilations = array<i64: 3>, pads = array<i64: 0, 1>, channels_last}
      : tensor<?x9x4xf32> -> tensor<?x2x4xf32>
  q.softmax %x [1, 2] : tensor<?x9x4xf32> -> tensor<?x9x4xf32>
  q.sort descending %x [%n] : tensor<?x9x4xf32> -> tensor<?x9x?xi64>
  q.scan product %x : tensor<?x9x4xf32> -> tensor<?x9x4xf32>
  return
}

func.func @data(%x: tensor<?x8xf32>, %v: tensor<f32>, %i: tensor<?x5xi64>, %at: tensor<i64>) {
  %n = q.dim %x, 0 : tensor<?x8xf32>
  %0 = q.from_sizes [%n, %n] : tensor<2xi64>
  %m = q.to_size %0, 1 : tensor<2xi64>
  %1 = q.iota [%n] : tensor<?xi64>
  q.reshape %x [%n, 2, 4] : tensor<?x8xf32> -> tensor<?x2x4xf32>
  q.transpose %x [1, 0] : tensor<?x8xf32> -> tensor<8x?xf32>
  q.broadcast %x [0, 2] to [%n, 3, 8] : tensor<?x8xf32> -> tensor<?x3x8xf32>
  q.slice %x [0, %m] [%n, 3] [1, -2] : tensor<?x8xf32> -> tensor<?x3xf32>
  q.pad %x, %v low [0, %n] high [%m, 2] : tensor<?x8xf32> -> tensor<?x?xf32>
  q.pad %x mode edge low [0, 1] high [0, 2] : tensor<?x8xf32> -> tensor<?x11xf32>
  q.pad %x mode reflect low [0, 1] high [0, 2] : tensor<?x8xf32> -> tensor<?x11xf32>
  q.pad %x mode wrap low [0, 1] high [0, 2] : tensor<?x8xf32> -> tensor<?x11xf32>
  %2 = q.gather %x, %i {axis = 1, batched} : (tensor<?x8xf32>, tensor<?x5xi64>) -> tensor<?x5xf32>
  q.concat %x, %2 {axis = 1} : (tensor<?x8xf32>, tensor<?x5xf32>) -> tensor<?x13xf32>
  q.scatter min %x, %1, %x : (tensor<?x8xf32>, tensor<?xi64>, tensor<?x8xf32>) -> tensor<?x8xf32>
  q.update %x, %2, %at {axis = 1} : (tensor<?x8xf32>, tensor<?x5xf32>, tensor<i64>) -> tensor<?x8xf32>
  return
}

func.func @transformers(%q: tensor<1x3x4x8xf32>, %k: tensor<1x2x5x8xf32>, %bias: tensor<1x4x3x5xf32>,
                        %n: tensor<1x3xi64>, %sink: tensor<4xf32>) {
  q.norm centered %q [3] {epsilon = 1.0e-5 : f32} : tensor<1x3x4x8xf32> -> tensor<1x3x4x8xf32>
  q.rotary interleaved %k, %k, %k
      : (tensor<1x2x5x8xf32>, tensor<1x2x5x8xf32>, tensor<1x2x5x8xf32>) -> tensor<1x2x5x8xf32>
  q.attention %q, %k, %k bias %bias : tensor<1x4x3x5xf32> end %n : tensor<1x3xi64>
      {scale = 0.25 : f32, cap = 30.0 : f32, zero_nan}
      : (tensor<1x3x4x8xf32>, tensor<1x2x5x8xf32>, tensor<1x2x5x8xf32>) -> tensor<1x3x4x8xf32>
  q.attention %q, %k, %k begin %n : tensor<1x3xi64> sink %sink : tensor<4xf32> {scale = 0.5 : f32}
      : (tensor<1x3x4x8xf32>, tensor<1x2x5x8xf32>, tensor<1x2x5x8xf32>) -> tensor<1x3x4x8xf32>
  return
}

func.func @main(%x: tensor<?xi4> {q.name = "x", q.axis_names = ["n"]}) -> (tensor<?xi4> {q.name = "y"}) {
  %0 = q.constant dense<[1, -2]> : tensor<2xi4>
  %1 = q.constant dense_resource<weights> : tensor<2xi4>
  %2 = q.concat %x, %0, %1 {axis = 0} : (tensor<?xi4>, tensor<2xi4>, tensor<2xi4>) -> tensor<?xi4>
  return %2 : tensor<?xi4>
}

{-# dialect_resources: { builtin: { weights: "0x0100000003FC" } } #-}
