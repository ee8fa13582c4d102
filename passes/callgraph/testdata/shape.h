struct Shape {
  Shape(int);
  virtual int area();
  int side;
};
int leaf(int);
int leaf(double);
template <typename T> T shared(T n) { return leaf(n); }
