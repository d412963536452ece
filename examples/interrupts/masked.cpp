// The same three steps through with_resource, which masks the first and the last.
#include "journal.h"

void work() { stowaway::with_resource(acquire, use, release); }

int main() { return attempt(work); }
