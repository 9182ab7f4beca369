// RUN: q-opt %s --q-gather-weights --verify-diagnostics

// expected-error-re @+1 {{{{memory|too large}}}}
module {
  func.func @main() -> tensor<1152921504606846976xi8> {
    %0 = arith.constant dense<1> : tensor<1152921504606846976xi8>
    return %0 : tensor<1152921504606846976xi8>
  }
}
