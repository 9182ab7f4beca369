// Integer contractions of every form.
func.func @main(%u: tensor<?x4x?x?xui8>, %i: tensor<?x4x?x?xi8>, %rows: tensor<?x?x5xi8>,
    %wi: tensor<6x4x3x2xi8>, %wu: tensor<6x4x3x2xui8>, %grouped: tensor<6x2x2x2xui8>,
    %depthwise: tensor<4x1x3x3xi8>, %matrix: tensor<5x6xi8>, %batch: tensor<3x5x6xui8>)
    -> (tensor<?x6x?x?xi32>, tensor<?x6x?x?xi32>, tensor<?x6x?x?xi32>, tensor<?x6x?x?xi32>,
        tensor<?x6x?x?xi32>, tensor<?x6x?x?xi32>, tensor<?x6x?x?xi32>, tensor<?x6x?x?xi32>,
        tensor<?x4x?x?xi32>, tensor<?x?x?x6xi32>, tensor<?x?x?x?xi32>, tensor<?x?x6xi32>,
        tensor<?x?x6xi32>, tensor<3x?x6xi32>, tensor<3x?x6xi32>, tensor<3x?x6xi32>) {
  %z = q.constant dense<3> : tensor<ui8>
  %zi = q.constant dense<-3> : tensor<i8>
  %zu6 = q.constant dense<[0, 255, 128, 7, 90, 200]> : tensor<6xui8>
  %zi6 = q.constant dense<[-128, 127, 0, 7, -90, 20]> : tensor<6xi8>
  %zi4 = q.constant dense<[-128, 127, 0, 7]> : tensor<4xi8>
  %bu = q.constant dense<200> : tensor<ui8>
  // Padded and strided, in every mix of signs.
  %0 = q.conv %u minus %z : tensor<ui8>, %wi minus %zi6 : tensor<6xi8> {strides = array<i64: 2, 1>, dilations = array<i64: 1, 1>, pads = array<i64: 1, 0, 2, 1>}
      : (tensor<?x4x?x?xui8>, tensor<6x4x3x2xi8>) -> tensor<?x6x?x?xi32>
  %1 = q.conv %u minus %z : tensor<ui8>, %wu minus %zu6 : tensor<6xui8> {strides = array<i64: 2, 1>, dilations = array<i64: 1, 1>, pads = array<i64: 1, 0, 2, 1>}
      : (tensor<?x4x?x?xui8>, tensor<6x4x3x2xui8>) -> tensor<?x6x?x?xi32>
  %2 = q.conv %i minus %zi : tensor<i8>, %wi minus %zi : tensor<i8> {strides = array<i64: 2, 1>, dilations = array<i64: 1, 1>, pads = array<i64: 1, 0, 2, 1>}
      : (tensor<?x4x?x?xi8>, tensor<6x4x3x2xi8>) -> tensor<?x6x?x?xi32>
  %3 = q.conv %i minus %zi : tensor<i8>, %wu minus %bu : tensor<ui8> {strides = array<i64: 2, 1>, dilations = array<i64: 1, 1>, pads = array<i64: 1, 0, 2, 1>}
      : (tensor<?x4x?x?xi8>, tensor<6x4x3x2xui8>) -> tensor<?x6x?x?xi32>
  // One zero point, or none.
  %4 = q.conv %i minus %zi : tensor<i8>, %wi {strides = array<i64: 1, 1>, dilations = array<i64: 1, 2>, pads = array<i64: 1, 1, 1, 1>}
      : (tensor<?x4x?x?xi8>, tensor<6x4x3x2xi8>) -> tensor<?x6x?x?xi32>
  %5 = q.conv %u, %wu minus %zu6 : tensor<6xui8> {strides = array<i64: 1, 1>, dilations = array<i64: 1, 1>, pads = array<i64: 1, 1, 1, 1>}
      : (tensor<?x4x?x?xui8>, tensor<6x4x3x2xui8>) -> tensor<?x6x?x?xi32>
  %6 = q.conv %i, %wu {strides = array<i64: 1, 1>, dilations = array<i64: 1, 1>, pads = array<i64: 1, 1, 1, 1>}
      : (tensor<?x4x?x?xi8>, tensor<6x4x3x2xui8>) -> tensor<?x6x?x?xi32>
  // Grouped and depthwise.
  %7 = q.conv %i minus %zi : tensor<i8>, %grouped minus %zu6 : tensor<6xui8> {strides = array<i64: 1, 1>, dilations = array<i64: 1, 1>, pads = array<i64: 1, 1, 0, 0>, groups = 2}
      : (tensor<?x4x?x?xi8>, tensor<6x2x2x2xui8>) -> tensor<?x6x?x?xi32>
  %8 = q.conv %u minus %z : tensor<ui8>, %depthwise minus %zi4 : tensor<4xi8> {strides = array<i64: 1, 1>, dilations = array<i64: 1, 1>, pads = array<i64: 1, 1, 1, 1>, groups = 4}
      : (tensor<?x4x?x?xui8>, tensor<4x1x3x3xi8>) -> tensor<?x4x?x?xi32>
  // Channels last.
  %last = q.transpose %i [0, 2, 3, 1] : tensor<?x4x?x?xi8> -> tensor<?x?x?x4xi8>
  %grouped_last = q.transpose %grouped [0, 2, 3, 1] : tensor<6x2x2x2xui8> -> tensor<6x2x2x2xui8>
  %9 = q.conv %last minus %zi : tensor<i8>, %grouped_last minus %zu6 : tensor<6xui8> {strides = array<i64: 1, 1>, dilations = array<i64: 1, 1>, pads = array<i64: 0, 1, 1, 0>, groups = 2, channels_last}
      : (tensor<?x?x?x4xi8>, tensor<6x2x2x2xui8>) -> tensor<?x?x?x6xi32>
  // Weights of unknown sizes.
  %one = arith.constant 1 : index
  %filters = q.dim %rows, 0 : tensor<?x?x5xi8>
  %some = q.slice %wi [0, 0, 0, 0] [%filters, 4, %one, 2] [1, 1, 1, 1]
      : tensor<6x4x3x2xi8> -> tensor<?x4x?x2xi8>
  %10 = q.conv %u minus %z : tensor<ui8>, %some minus %zi : tensor<i8> {strides = array<i64: 1, 1>, dilations = array<i64: 1, 1>, pads = array<i64: 1, 1, 1, 1>}
      : (tensor<?x4x?x?xui8>, tensor<?x4x?x2xi8>) -> tensor<?x?x?x?xi32>
  // Matrix products, with one matrix of weights and with a batch of them.
  %unsigned_rows = q.cast %rows : tensor<?x?x5xi8> -> tensor<?x?x5xui8>
  %signed_batch = q.cast %batch : tensor<3x5x6xui8> -> tensor<3x5x6xi8>
  %11 = q.matmul %rows minus %zi : tensor<i8>, %matrix minus %zi6 : tensor<6xi8>
      : (tensor<?x?x5xi8>, tensor<5x6xi8>) -> tensor<?x?x6xi32>
  %12 = q.matmul %unsigned_rows minus %z : tensor<ui8>, %matrix
      : (tensor<?x?x5xui8>, tensor<5x6xi8>) -> tensor<?x?x6xi32>
  %13 = q.matmul %rows minus %zi : tensor<i8>, %batch minus %zu6 : tensor<6xui8>
      : (tensor<?x?x5xi8>, tensor<3x5x6xui8>) -> tensor<3x?x6xi32>
  %14 = q.matmul %unsigned_rows, %batch minus %bu : tensor<ui8>
      : (tensor<?x?x5xui8>, tensor<3x5x6xui8>) -> tensor<3x?x6xi32>
  %15 = q.matmul %unsigned_rows minus %z : tensor<ui8>, %signed_batch minus %zi : tensor<i8>
      : (tensor<?x?x5xui8>, tensor<3x5x6xi8>) -> tensor<3x?x6xi32>
  return %0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15
      : tensor<?x6x?x?xi32>, tensor<?x6x?x?xi32>, tensor<?x6x?x?xi32>, tensor<?x6x?x?xi32>,
        tensor<?x6x?x?xi32>, tensor<?x6x?x?xi32>, tensor<?x6x?x?xi32>, tensor<?x6x?x?xi32>,
        tensor<?x4x?x?xi32>, tensor<?x?x?x6xi32>, tensor<?x?x?x?xi32>, tensor<?x?x6xi32>,
        tensor<?x?x6xi32>, tensor<3x?x6xi32>, tensor<3x?x6xi32>, tensor<3x?x6xi32>
}
