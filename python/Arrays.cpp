//===- Arrays.cpp - Between NumPy's arrays and tensors --------------------===//
//
// This uses NumPy's own interface, since neither DLPack nor the buffer protocol
// carries the types of ml_dtypes.
//
//===----------------------------------------------------------------------===//

#include "Arrays.h"

#include "Interpreter.h"
#include "QDialect/Support/Error.h"

#define NPY_NO_DEPRECATED_API NPY_1_7_API_VERSION
#include <numpy/arrayobject.h>

using namespace mlir;
using namespace mlir::q;

namespace nb = nanobind;

void q::importNumPy() {
  if (PyArray_ImportNumPyAPI() < 0)
    throw nb::python_error();
}

/// Takes over the result of a function that returns null on failure.
static nb::object adopt(PyObject *object) {
  if (!object)
    throw nb::python_error();
  return nb::steal(object);
}

/// Returns a new reference, as NumPy's constructors take one.
static PyArray_Descr *getDtype(ElementType type) {
  // Never freed, since static objects outlive the interpreter.
  static PyArray_Descr *dtypes[256] = {};
  PyArray_Descr *&dtype = dtypes[llvm::to_underlying(type)];
  if (!dtype) {
    const ElementInfo &info = getInfo(type);
    if (info.bits < 8 || (info.isNarrowFloat() && type != ElementType::F16))
      nb::module_::import_("ml_dtypes");
    nb::str name(info.name.data(), info.name.size());
    if (!PyArray_DescrConverter(name.ptr(), &dtype))
      throw nb::python_error();
  }
  Py_INCREF(dtype);
  return dtype;
}

static llvm::Expected<ElementType> findElementType(PyArrayObject *array) {
  int number = PyArray_TYPE(array);
  std::optional<ElementInfo::Kind> kind;
  if (PyTypeNum_ISBOOL(number))
    kind = ElementInfo::Bool;
  else if (PyTypeNum_ISINTEGER(number))
    kind = PyTypeNum_ISSIGNED(number) ? ElementInfo::Signed
                                      : ElementInfo::Unsigned;
  else if (PyTypeNum_ISFLOAT(number))
    kind = ElementInfo::Float;
  // The table has NumPy's own types before others of their kind and size.
  for (const ElementInfo &info : getAllElementInfos())
    if (info.kind == kind && info.bytes == PyArray_ITEMSIZE(array))
      return info.type;

  nb::handle dtype(reinterpret_cast<PyObject *>(PyArray_DESCR(array)));
  nb::str name(dtype.attr("name"));
  for (const ElementInfo &info : getAllElementInfos())
    if (info.name == name.c_str())
      return info.type;
  return makeError("expected an array of real numbers, got one of {0}",
                   name.c_str());
}

/// The value itself, if it is an array in a tensor's layout.
static nb::object
toPlainArray(nb::handle value,
             function_ref<std::optional<ElementType>()> plainType) {
  nb::object source = nb::borrow(value);
  PyObject *object = value.ptr();
  PyArray_Descr *dtype = nullptr;
  if (PyArray_Check(object)) {
    if (PyArray_ISCARRAY_RO(reinterpret_cast<PyArrayObject *>(object)))
      return source;
  } else if (PyList_Check(object) || PyTuple_Check(object) ||
             PyLong_Check(object) || PyFloat_CheckExact(object)) {
    if (std::optional<ElementType> wanted = plainType())
      dtype = getDtype(*wanted);
  } else if (nb::hasattr(value, "__dlpack__") &&
             !nb::hasattr(value, "__array__")) {
    source = nb::module_::import_("numpy").attr("from_dlpack")(value);
  }
  PyObject *array = nullptr;
  // NumPy releases the GIL for a large copy.
  callOrSleep([&] {
    array = PyArray_CheckFromAny(source.ptr(), dtype, 0, 0,
                                 NPY_ARRAY_IN_ARRAY | NPY_ARRAY_NOTSWAPPED,
                                 nullptr);
  });
  return adopt(array);
}

/// Gives an element that is narrower than its byte the one spelling that
/// kernels expect. To NumPy any byte but 0 is true, and ml_dtypes does not
/// extend signs.
static llvm::Expected<Tensor> normalizeBytes(Tensor tensor) {
  const ElementInfo &info = getInfo(tensor.getElementType());
  bool isBool = info.kind == ElementInfo::Bool;
  if (!isBool && info.bits >= 8)
    return tensor;
  uint8_t seen = 0;
  for (char byte : tensor.getBytes())
    seen |= byte;
  unsigned plainBits = info.kind == ElementInfo::Signed ? info.bits - 1
                       : isBool                         ? 1
                                                        : info.bits;
  if (seen >> plainBits == 0)
    return tensor;
  llvm::Expected<Tensor> copy = tensor.clone();
  if (copy)
    for (int64_t i : llvm::seq(tensor.size()))
      copy->setBits(i, isBool ? tensor.getInt(i) != 0 : tensor.getInt(i));
  return copy;
}

llvm::Expected<BorrowedArray>
q::borrowArray(nb::handle value,
               function_ref<std::optional<ElementType>()> plainType) {
  nb::object owner = toPlainArray(value, plainType);
  auto *array = reinterpret_cast<PyArrayObject *>(owner.ptr());
  llvm::Expected<ElementType> type = findElementType(array);
  if (!type)
    return type.takeError();

  SmallVector<int64_t> shape(PyArray_DIMS(array),
                             PyArray_DIMS(array) + PyArray_NDIM(array));
  if (!countElements(shape))
    return makeError("{0} is too large", describeTensor(*type, shape));
  llvm::Expected<Tensor> tensor =
      normalizeBytes(Tensor::borrow(*type, shape, PyArray_DATA(array)));
  if (!tensor)
    return tensor.takeError();
  return BorrowedArray{std::move(*tensor), std::move(owner)};
}

nb::object q::toArray(Tensor tensor) {
  if (unsigned bits = getInfo(tensor.getElementType()).bits; bits < 8)
    for (int64_t i : llvm::seq(tensor.size()))
      tensor.data()[i] &= llvm::maskTrailingOnes<uint8_t>(bits);

  SmallVector<npy_intp> shape(tensor.getShape());
  nb::object array = adopt(PyArray_NewFromDescr(
      &PyArray_Type, getDtype(tensor.getElementType()), shape.size(),
      shape.data(), nullptr, tensor.data(), NPY_ARRAY_CARRAY, nullptr));
  nb::capsule owner(new Tensor(std::move(tensor)), [](void *kept) noexcept {
    delete static_cast<Tensor *>(kept);
  });
  if (PyArray_SetBaseObject(reinterpret_cast<PyArrayObject *>(array.ptr()),
                            owner.release().ptr()) < 0)
    throw nb::python_error();
  return array;
}
