/**
 * Records and exception headers in guest memory, and the counted port through which they are
 * reached.
 */
@API(status = API.Status.INTERNAL)
package dev.stowaway.unwinder.record;

import org.apiguardian.api.API;
