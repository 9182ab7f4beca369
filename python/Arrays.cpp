//===- Arrays.cpp - Between NumPy's arrays and tensors --------------------===//
//
// This uses NumPy's own interface, since neither DLPack nor the buffer protocol
// carries the types of ml_dtypes.
//
//===----------------------------------------------------------------------===//

#include "Arrays.h"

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

llvm::Expected<BorrowedArray>
q::borrowArray(nb::handle value,
               function_ref<std::optional<ElementType>()> plainType) {
  PyObject *object = value.ptr();
  std::optional<ElementType> wanted;
  if (PyList_Check(object) || PyTuple_Check(object) || PyLong_Check(object) ||
      PyFloat_CheckExact(object))
    wanted = plainType();
  nb::object owner = adopt(
      PyArray_CheckFromAny(object, wanted ? getDtype(*wanted) : nullptr, 0, 0,
                           NPY_ARRAY_IN_ARRAY | NPY_ARRAY_NOTSWAPPED, nullptr));
  auto *array = reinterpret_cast<PyArrayObject *>(owner.ptr());
  llvm::Expected<ElementType> type = findElementType(array);
  if (!type)
    return type.takeError();

  SmallVector<int64_t> shape(PyArray_DIMS(array),
                             PyArray_DIMS(array) + PyArray_NDIM(array));
  if (!countElements(shape))
    return makeError("{0} is too large", describeTensor(*type, shape));
  Tensor tensor = Tensor::borrow(*type, shape, PyArray_DATA(array));
  // ml_dtypes does not extend the sign of an element narrower than a byte.
  if (getInfo(*type).bits < 8) {
    if (llvm::Error error = tensor.clone().moveInto(tensor))
      return error;
    for (int64_t i : llvm::seq(tensor.size()))
      tensor.setBits(i, tensor.getInt(i));
  }
  return BorrowedArray{std::move(tensor), std::move(owner)};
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
