// Many kinds of debug information in little text: bases, unions, bit fields, arrays and inlining.
struct Base {
  int count;
  unsigned flags : 3, mode : 5;
};
template <class T> struct Span {
  T *first, *last;
  T &operator[](long index) { return first[index]; }
};
struct Grid : Base {
  union {
    float cells[4][8];
    Grid *next;
  };
  Span<char> bytes;
  void fill(const int &value, Span<Base> others);
};
static const char *names[3];

void Grid::fill(const int &value, Span<Base> others) {
  for (int i = 0; i < count; i++) {
    bytes[i] = value + mode + others[i].count;
    next->cells[i][2] = *names[i];
    names[flags] = bytes.last;
  }
}
