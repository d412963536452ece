/** The exception runtime's entry points. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.unwinder.runtime;

import org.apiguardian.api.API;
