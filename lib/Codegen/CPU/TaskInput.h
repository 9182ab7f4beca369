//===- TaskInput.h - The input that a contraction's task reads --*- C++ -*-===//

#ifndef QDIALECT_LIB_CODEGEN_CPU_TASKINPUT_H
#define QDIALECT_LIB_CODEGEN_CPU_TASKINPUT_H

#include "Blocking.h"
#include "QDialect/Codegen/Common/Kernel.h"

namespace mlir::q {

/// The result is `[image, pixel axes..., filter]`. If no window relates pixels,
/// they form one axis, and there are several images only if the weights differ.
struct PixelGrid {
  static PixelGrid get(Kernel &kernel, const Contraction &contraction);

  Size images;
  SmallVector<Size> shape;
  SmallVector<PixelAxis> axes;
};

/// The part of the result that one task computes.
struct Task {
  Size image;
  Size firstRow;
  Size rows;
  Size group;
  /// Within the group.
  Size firstPanel;
  Size endPanel;
};

/// Where a task finds its input. Offsets count elements of `buffer`, or the
/// units of `ShortSums`.
struct InputView {
  Value buffer;
  Size start;
  /// Of a copy, in elements.
  Size count;
  /// For each pixel axis, from one result position to the next.
  SmallVector<Size> pixelSteps;
  /// For each pixel axis, from one position in the window to the next. On the
  /// last axis of a depthwise convolution, from one step to the next.
  SmallVector<Size> tapSteps;
};

/// Gives tasks their input, which they first copy if it must be computed,
/// padded, widened or rearranged.
class TaskInput {
public:
  TaskInput(Kernel &kernel, const Contraction &contraction,
            const Panels &panels, const PixelGrid &grid);

  /// For each input pixel; 0 if tasks read the input where it lies.
  int64_t getCopiedBytes() const;
  /// `maxRows` bounds the rows of any task.
  InputView stage(const Task &task, int64_t maxRows);
  void release(const InputView &view);

private:
  /// Where a run of pixels along the last axis goes.
  struct Destination {
    Value buffer;
    Size offset;
  };

  InputView viewInPlace(const Task &task);
  Value convert(Value elements, Type type);
  void fill(Destination to, Size pixels, Value value);
  void copyNeighbours(Destination to, Size firstPixel, Size pixels);
  void copyPixel(const Task &task, ArrayRef<Size> position, Destination to);
  void copyLine(const Task &task, SmallVector<Size> position, Size pixels,
                Destination to);
  void packTaps(Value line, Size pixels, Destination to);
  int64_t getTapsPerLane() const;

  Kernel &kernel;
  ImplicitLocOpBuilder &b;
  const Contraction &contraction;
  const Panels &panels;
  const PixelGrid &grid;

  /// The input is `source` with `low` positions of `padding` before each pixel
  /// axis. `padding` is null if there is none.
  Value source;
  SmallVector<Size> low;
  Value padding;
  /// Those of a pixel in the copy.
  int64_t channels;
  bool copies;
};

} // namespace mlir::q

#endif // QDIALECT_LIB_CODEGEN_CPU_TASKINPUT_H
