#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct buffer {
  char *data, *spare;
  size_t size;
  int references, shared;
  pthread_mutex_t lock, other;
};

struct node {
  struct node *next, *prev;
  int value;
};

void *allocate(size_t size);
void release(void *p);
void release_and_clear(char **p);
void release_if(int really, void *p);
void destroy(struct buffer *b);
int consume(char *text);
int grow(struct buffer *b);
void put(struct buffer *b);
void unlink_node(struct node *n);
int first(const char *text);
void release_both(char *a, char *b);

void take(struct buffer *b);
void give(struct buffer *b);
int try_take(struct buffer *b);
struct buffer *find_and_take(struct buffer *list, int n);
