// RUN: q-opt %s --convert-q-to-linalg --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: func @floats(
func.func @floats(%x: tensor<?xf32>, %y: tensor<?xf32>) {
  // CHECK: math.absf
  %0 = q.elementwise abs %x : (tensor<?xf32>) -> tensor<?xf32>
  // CHECK: arith.negf
  %1 = q.elementwise neg %x : (tensor<?xf32>) -> tensor<?xf32>
  // CHECK: math.ceil
  %2 = q.elementwise ceil %x : (tensor<?xf32>) -> tensor<?xf32>
  // CHECK: math.floor
  %3 = q.elementwise floor %x : (tensor<?xf32>) -> tensor<?xf32>
  // CHECK: math.roundeven
  %4 = q.elementwise round %x : (tensor<?xf32>) -> tensor<?xf32>
  // CHECK: math.erf
  %5 = q.elementwise erf %x : (tensor<?xf32>) -> tensor<?xf32>
  // CHECK: math.exp
  %6 = q.elementwise exp %x : (tensor<?xf32>) -> tensor<?xf32>
  // CHECK: math.log
  %7 = q.elementwise log %x : (tensor<?xf32>) -> tensor<?xf32>
  // CHECK: arith.negf
  // CHECK-NEXT: math.exp
  // CHECK-NEXT: arith.addf
  // CHECK-NEXT: arith.divf
  %8 = q.elementwise sigmoid %x : (tensor<?xf32>) -> tensor<?xf32>
  // CHECK: math.sqrt
  %9 = q.elementwise sqrt %x : (tensor<?xf32>) -> tensor<?xf32>
  // CHECK: math.tanh
  %10 = q.elementwise tanh %x : (tensor<?xf32>) -> tensor<?xf32>
  // CHECK: arith.addf
  %11 = q.elementwise add %x, %y : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  // CHECK: arith.subf
  %12 = q.elementwise sub %x, %y : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  // CHECK: arith.mulf
  %13 = q.elementwise mul %x, %y : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  // CHECK: arith.divf
  %14 = q.elementwise div %x, %y : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  // CHECK: arith.maximumf
  %15 = q.elementwise max %x, %y : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  // CHECK: arith.minimumf
  %16 = q.elementwise min %x, %y : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  // CHECK: math.powf
  %17 = q.elementwise pow %x, %y : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  // CHECK: arith.cmpf oeq
  // CHECK-NEXT: arith.extui {{.+}} : i1 to i8
  %18 = q.elementwise equal %x, %y : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xi1>
  // CHECK: arith.cmpf olt
  %19 = q.elementwise less %x, %y : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xi1>
  return
}

// CHECK-LABEL: func @signed(
func.func @signed(%x: tensor<?xi8>, %y: tensor<?xi8>) {
  // CHECK: math.absi
  %0 = q.elementwise abs %x : (tensor<?xi8>) -> tensor<?xi8>
  // CHECK: arith.subi %c0_i8
  %1 = q.elementwise neg %x : (tensor<?xi8>) -> tensor<?xi8>
  // CHECK: arith.addi
  %2 = q.elementwise add %x, %y : (tensor<?xi8>, tensor<?xi8>) -> tensor<?xi8>
  // CHECK: arith.subi %in
  %3 = q.elementwise sub %x, %y : (tensor<?xi8>, tensor<?xi8>) -> tensor<?xi8>
  // CHECK: arith.muli
  %4 = q.elementwise mul %x, %y : (tensor<?xi8>, tensor<?xi8>) -> tensor<?xi8>
  // CHECK: arith.maxsi
  %5 = q.elementwise max %x, %y : (tensor<?xi8>, tensor<?xi8>) -> tensor<?xi8>
  // CHECK: arith.minsi
  %6 = q.elementwise min %x, %y : (tensor<?xi8>, tensor<?xi8>) -> tensor<?xi8>
  // CHECK: arith.cmpi eq
  %7 = q.elementwise equal %x, %y : (tensor<?xi8>, tensor<?xi8>) -> tensor<?xi1>
  // CHECK: arith.cmpi slt
  %8 = q.elementwise less %x, %y : (tensor<?xi8>, tensor<?xi8>) -> tensor<?xi1>
  return
}

// CHECK-LABEL: func @unsigned(
func.func @unsigned(%x: tensor<?xui8>, %y: tensor<?xui8>) {
  // CHECK: ^bb0
  // CHECK-NEXT: linalg.yield %in :
  %0 = q.elementwise abs %x : (tensor<?xui8>) -> tensor<?xui8>
  // CHECK: arith.divui
  %1 = q.elementwise div %x, %y : (tensor<?xui8>, tensor<?xui8>) -> tensor<?xui8>
  // CHECK: arith.maxui
  %2 = q.elementwise max %x, %y : (tensor<?xui8>, tensor<?xui8>) -> tensor<?xui8>
  // CHECK: arith.minui
  %3 = q.elementwise min %x, %y : (tensor<?xui8>, tensor<?xui8>) -> tensor<?xui8>
  // CHECK: arith.cmpi ult
  %4 = q.elementwise less %x, %y : (tensor<?xui8>, tensor<?xui8>) -> tensor<?xi1>
  return
}

// CHECK-LABEL: func @division_never_traps(
// CHECK:         %[[BY_ZERO:.+]] = arith.cmpi eq, %[[Y:.+]], %c0_i32
// CHECK:         %[[NONZERO:.+]] = arith.select %[[BY_ZERO]], %c1_i32, %[[Y]]
// CHECK:         %[[BY_MINUS_ONE:.+]] = arith.cmpi eq, %[[NONZERO]], %c-1_i32
// CHECK:         %[[SAFE:.+]] = arith.select %[[BY_MINUS_ONE]], %c1_i32, %[[NONZERO]]
// CHECK:         arith.divsi %in, %[[SAFE]]
func.func @division_never_traps(%x: tensor<4xi32>, %y: tensor<4xi32>) {
  %0 = q.elementwise div %x, %y : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return
}

// CHECK-LABEL: func @booleans_are_bytes(%arg0: tensor<4xi8>,
// CHECK:         arith.xori {{.+}} : i8
// CHECK:         %[[BIT:.+]] = arith.cmpi ne, %in, %c0_i8
// CHECK:         arith.select %[[BIT]], {{.+}} : f32
func.func @booleans_are_bytes(%b: tensor<4xi1>, %x: tensor<4xf32>) {
  %0 = q.elementwise xor %b, %b : (tensor<4xi1>, tensor<4xi1>) -> tensor<4xi1>
  %1 = q.elementwise select %0, %x, %x : (tensor<4xi1>, tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return
}
