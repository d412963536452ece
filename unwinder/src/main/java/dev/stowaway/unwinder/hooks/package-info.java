/** Puts the runtime in place of the guest's own, and routes each intercepted call. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.unwinder.hooks;

import org.apiguardian.api.API;
