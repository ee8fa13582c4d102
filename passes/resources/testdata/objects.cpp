#include <algorithm>
#include <list>
#include <memory>
#include <mutex>
#include <vector>

struct Text {
  Text() : data(new char[8]) {}
  ~Text() { delete[] data; } // want `this->data is freed twice, by way of copied`
  char *data;
};

void copied() {
  Text a;
  Text b = a;
}

char deleted() {
  Text *t = new Text;
  delete t;
  return t->data[0]; // want `is used after`
}

int owned() {
  auto p = std::make_unique<int>(1);
  int *raw = p.get();
  auto q = std::move(p);
  p.reset();
  *raw = 2;
  q.reset();
  return *raw; // want `is used after`
}

int grown(std::vector<int> &v, int n) {
  for (int i = 0; i < n; i++) v.push_back(i);
  std::vector<int> other = v;
  other.push_back(v[0]);
  return other[0];
}

std::mutex mutex;

int guarded(int n) {
  std::lock_guard<std::mutex> guard(mutex);
  if (n) return -1;
  return grown(*new std::vector<int>, n);
}

int unique(int n) {
  std::unique_lock<std::mutex> lock(mutex);
  if (n) return -1;
  lock.unlock();
  return 0;
}

int by_hand(int n) {
  mutex.lock();
  if (n) return -1; // want `mutex is still held`
  mutex.unlock();
  return 0;
}

struct Node {
  std::unique_ptr<Node> next;
};

int containers(std::unique_ptr<Node> &head, std::vector<std::unique_ptr<int>> &owners) {
  while (head) head = std::move(head->next);
  std::sort(owners.begin(), owners.end());
  std::list<int> list{1, 2};
  list.pop_front();
  return list.front();
}
