// An exception passes through pthread_once, which is C code with a cleanup: the C personality
// runs it, and it resets the flag so that the next call tries again.
// library: libstdc++
// except: cortex-m has no threads
#include <cstdio>
#include <pthread.h>
pthread_once_t once = PTHREAD_ONCE_INIT;
int attempts;
void initialise() { if (++attempts == 1) throw attempts; }
int main() {
  for (int i = 0; i < 3; i++) {
    try { pthread_once(&once, initialise); std::printf("ready after %d attempts\n", attempts); }
    catch (int attempt) { std::printf("attempt %d failed\n", attempt); }
  }
}
