/** Threads of the host. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.support.thread;

import org.apiguardian.api.API;
