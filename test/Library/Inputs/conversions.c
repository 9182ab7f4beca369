// Lets ctypes, which has no 16-bit floats, reach the runtime's conversions.

float __extendhfsf2(_Float16 value);
_Float16 __truncsfhf2(float value);
_Float16 __truncdfhf2(double value);
_Float16 __truncsfbf2(float value);

#define MAP(function, From, To)                                                \
  void map##function(const From *from, To *to, int count) {                    \
    for (int i = 0; i < count; ++i)                                            \
      to[i] = function(from[i]);                                               \
  }

MAP(__extendhfsf2, _Float16, float)
MAP(__truncsfhf2, float, _Float16)
MAP(__truncdfhf2, double, _Float16)
MAP(__truncsfbf2, float, _Float16)
