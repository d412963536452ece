/** Breaker words, and the work that threads post to each other. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.emulator.breaker;

import org.apiguardian.api.API;
