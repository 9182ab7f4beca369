//===- List.h - A list that needs no C++ library ----------------*- C++ -*-===//

#ifndef QDIALECT_RUNTIME_LIST_H
#define QDIALECT_RUNTIME_LIST_H

#include <cstdlib>
#include <new>

namespace qrt {

/// Owns elements that never move. The newest comes first.
template <typename T>
class List {
public:
  List() = default;
  ~List() { clear(); }
  List(const List &) = delete;
  List &operator=(const List &) = delete;

  /// Adds a default element and returns it, or null if memory is short.
  T *push() {
    void *memory = malloc(sizeof(Node));
    if (!memory)
      return nullptr;
    head = new (memory) Node{{}, head};
    return &head->value;
  }

  void pop() {
    Node *node = head;
    head = node->next;
    node->~Node();
    free(node);
  }

  void clear() {
    while (head)
      pop();
  }

  /// Returns the first element that `matches`, or null.
  template <typename Predicate>
  T *find(Predicate matches) {
    for (Node *node = head; node; node = node->next)
      if (matches(node->value))
        return &node->value;
    return nullptr;
  }

  template <typename Visitor>
  void forEach(Visitor visit) {
    for (Node *node = head; node; node = node->next)
      visit(node->value);
  }

private:
  struct Node {
    T value;
    Node *next;
  };

  Node *head = nullptr;
};

} // namespace qrt

#endif // QDIALECT_RUNTIME_LIST_H
