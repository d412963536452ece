/** The runtime's frames on the guest's stack: arguments, results and calls of guest code. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.unwinder.call;

import org.apiguardian.api.API;
