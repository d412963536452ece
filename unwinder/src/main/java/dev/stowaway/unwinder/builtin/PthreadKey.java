package dev.stowaway.unwinder.builtin;

import dev.stowaway.abi.StowawayException;
import dev.stowaway.unwinder.scheme.Port;

/**
 * One list for each thread, on a platform whose thread-locals are pthread keys. The key is made at
 * the first use, with no synchronisation: two threads can each make one, and the later store wins.
 */
class PthreadKey extends ListScheme {
  @Override
  final long head(Port port) {
    KeyTable keys = new KeyTable(port.globals(), port.wordSize());
    long key = port.load(keys.sharedKey());
    if (key == KeyTable.NO_KEY) {
      key = makeKey(port, keys);
    }
    long storage = port.thread().storage();
    long block = port.load(keys.specific(storage, key));
    if (block == 0) {
      block = keys.allocateBlock(port, storage);
      port.store(keys.specific(storage, key), block);
    }
    return block;
  }

  /** Runs when a thread has found no key, and returns the one that it is to use. */
  long makeKey(Port port, KeyTable keys) {
    long key = keys.create(port);
    if (key == KeyTable.NO_KEY) {
      throw new StowawayException(
          "pthread_key_create failed, since racing threads have taken every key; use --scheme pthread-key-once");
    }
    port.store(keys.sharedKey(), key);
    return key;
  }
}
