/** Watches any exception runtime at the ABI's boundary, and knows what each stack is doing. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.simulator.observe;

import org.apiguardian.api.API;
