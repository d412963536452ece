package dev.stowaway.support.thread;

import java.util.concurrent.ThreadFactory;

/** Makes named threads that do not keep the process alive. */
public record DaemonThreads(String name) implements ThreadFactory {
  @Override
  public Thread newThread(Runnable work) {
    Thread thread = new Thread(work, name);
    thread.setDaemon(true);
    return thread;
  }
}
