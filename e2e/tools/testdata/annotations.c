#if __has_attribute(gimbal)
#define TAG(text) __attribute__((gimbal(text)))
#endif

struct account {
  int open;
  int balance TAG("money");
};
int total TAG("sum, \"é\"");
TAG("sink") void audit(int);

TAG("first") void pay(struct account *to, int amount);
TAG("second") void pay(struct account *to, int amount) { // want `function pay \[("first" "second"|"second" "first")\]`
  to->open = 1;
  to->balance = amount; // want `field balance \["money"\]`
  total = amount;       // want `global total \["sum, \\"é\\""\]`
  audit(amount);        // want `callee audit \["sink"\]`
}

int fee(int amount TAG("untrusted")) { // want `parameter amount \["untrusted"\]` `local rate \["secret"\]`
  int rate TAG("secret") = amount / 100;
  return rate + 1;
}
